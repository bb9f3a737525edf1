package dev.postern.gateway.dashboard;

import dev.postern.document.InvalidInputException;
import dev.postern.support.storage.SecretBox;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Carries typed secrets through a form that is shown again. They go back sealed, for one sign-in
 * and one field, so that no page holds them in clear and nobody types them twice.
 */
public final class SecretFields {
  private static final Set<String> NAMES = Set.of("password", "token", "value", "file");

  private final SecretBox box;
  private final String formKey;

  SecretFields(SecretBox box, String formKey) {
    this.box = box;
    this.formKey = formKey;
  }

  /** Empty if nothing was typed. The page sends it back as the field "kept.NAME". */
  public String sealed(SettingsForm form, String name) {
    return form.value(name).isEmpty() ? "" : box.sealText(form.value(name), owner(name));
  }

  /** The fields, with what was kept in place of each secret that was not typed anew. */
  SettingsForm opened(UnaryOperator<String> posted) {
    return new SettingsForm(name -> {
      String kept = NAMES.contains(name) ? posted.apply("kept." + name) : "";
      return kept.isEmpty() || !posted.apply(name).isEmpty()
          ? posted.apply(name)
          : open(name, kept);
    });
  }

  private String open(String name, String kept) {
    return box.openText(kept, owner(name))
        .orElseThrow(() -> new InvalidInputException("the form is damaged; load the page again"));
  }

  private String owner(String name) {
    return "form/" + formKey + "/" + name;
  }
}
