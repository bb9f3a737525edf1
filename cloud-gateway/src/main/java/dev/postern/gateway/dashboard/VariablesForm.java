package dev.postern.gateway.dashboard;

import dev.postern.document.InvalidInputException;
import dev.postern.proto.api.Variables;
import dev.postern.support.job.EnvFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The fields of a repository's page that add and remove variables. */
public record VariablesForm(SettingsForm form) {
  /** A variable of the .env file. Only one that looks like a plain setting has its value shown. */
  public record Imported(String name, Optional<String> shown, boolean secret) {}

  /** Empty if there is no file, or it cannot be read. */
  public List<Imported> imported() {
    try {
      Map<String, String> many = EnvFile.parse("the .env file", form.value("file"));
      boolean reviewed = form.value("reviewed").equals(String.join(" ", many.keySet()));
      return many.entrySet().stream()
          .map(each -> {
            boolean plain = EnvFile.isPlainSetting(each.getKey(), each.getValue());
            return new Imported(
                each.getKey(),
                Optional.of(each.getValue()).filter(_ -> plain),
                reviewed ? !form.value("secret." + each.getKey()).isEmpty() : !plain);
          })
          .toList();
    } catch (InvalidInputException _) {
      return List.of();
    }
  }

  /** The page sends this back as "reviewed", to show whose secrecy its reader has seen. */
  public String names() {
    return imported().stream().map(Imported::name).collect(Collectors.joining(" "));
  }

  public boolean needsReview() {
    return !names().isEmpty() && !form.value("reviewed").equals(names());
  }

  /**
   * The text of a file that cannot be read, which goes back to whoever typed it, to be corrected.
   */
  public String unreadable() {
    return imported().isEmpty() ? form.value("file") : "";
  }

  Variables added() {
    Map<String, String> many = EnvFile.parse("the .env file", form.value("file"));
    if (many.isEmpty()
        && (!form.value("file").isBlank() || form.value("pressed").equals("import"))) {
      throw new InvalidInputException("the .env file has no variables");
    }
    String name = form.value("variable").strip();
    if (name.isEmpty() && (!form.value("value").isEmpty() || form.value("pressed").equals("set"))) {
      throw new InvalidInputException("give the variable a name");
    }
    if (many.containsKey(name)) {
      throw new InvalidInputException(name + " is also in the .env file; keep one");
    }
    Variables.Builder added = Variables.newBuilder();
    many.forEach((each, value) -> add(added, each, value, "secret." + each));
    if (!name.isEmpty()) {
      add(added, name, form.value("value"), "secret");
    }
    return added.build();
  }

  private void add(Variables.Builder added, String name, String value, String checkbox) {
    if (form.value(checkbox).isEmpty()) {
      added.putEnv(name, value);
    } else {
      added.putSecrets(name, value);
    }
  }

  Set<String> removed() {
    return form.value("remove").isEmpty() ? Set.of() : Set.of(form.value("remove"));
  }
}
