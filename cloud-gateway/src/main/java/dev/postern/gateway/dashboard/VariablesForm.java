package dev.postern.gateway.dashboard;

import dev.postern.proto.api.Variables;
import dev.postern.support.InvalidInputException;
import dev.postern.support.job.EnvFile;
import java.util.Map;
import java.util.Set;

/** The fields of a repository's page that add and remove variables. */
record VariablesForm(SettingsForm form) {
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
    add(added, many, "allSecret");
    add(added, name.isEmpty() ? Map.of() : Map.of(name, form.value("value")), "secret");
    return added.build();
  }

  private void add(Variables.Builder added, Map<String, String> values, String checkbox) {
    if (form.value(checkbox).isEmpty()) {
      added.putAllEnv(values);
    } else {
      added.putAllSecrets(values);
    }
  }

  Set<String> removed() {
    return form.value("remove").isEmpty() ? Set.of() : Set.of(form.value("remove"));
  }
}
