package dev.postern.gateway.dashboard;

import com.google.common.primitives.Ints;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.postern.document.Document;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import dev.postern.document.Yaml;
import dev.postern.proto.Auth;
import dev.postern.proto.LoginForm;
import dev.postern.proto.SessionToken;
import dev.postern.proto.Settings;
import dev.postern.proto.api.Repository;
import dev.postern.support.job.ProjectFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * A repository's settings as the fields of a form. What has no field of its own is YAML under
 * "more", so nothing is lost.
 */
public record SettingsForm(UnaryOperator<String> fields) {
  private static final List<String> TEXTS =
      List.of("runtime", "directory", "setup", "start", "validate");

  public String value(String name) {
    return fields.apply(name);
  }

  SettingsForm with(Map<String, String> values) {
    return new SettingsForm(name -> values.getOrDefault(name, value(name)));
  }

  /** Its password and token are empty, since only secrets' names are stored. */
  static SettingsForm of(Repository repository) {
    Settings settings = repository.getSettings();
    Settings.Builder more =
        settings.toBuilder().clearEnv().clearPort().clearHealth().clearRequirements();
    Map<String, String> values =
        new HashMap<>(
            Map.of(
                "name",
                repository.getName(),
                "url",
                repository.getUrl(),
                "pool",
                repository.getPool(),
                "port",
                settings.hasPort() ? Integer.toString(settings.getPort()) : "",
                "healthPath",
                settings.getHealth().getPath(),
                "healthTimeout",
                settings.getHealth().hasTimeout()
                    ? Times.format(Times.toDuration(settings.getHealth().getTimeout()))
                    : "",
                "requirements",
                Yaml.block(
                    Settings.newBuilder()
                        .addAllRequirements(settings.getRequirementsList())
                        .build())));
    for (String name : TEXTS) {
      values.put(name, (String) settings.getField(field(name)));
      // An empty setup means none, which an empty field cannot say.
      if (!settings.getField(field(name)).equals("")) {
        more.clearField(field(name));
      }
    }
    Auth auth = settings.getAuth();
    if (fitsItsFields(auth)) {
      more.clearAuth();
      values.putAll(
          Map.of(
              "auth",
              auth.hasForm() ? "form" : "token",
              "loginPath",
              auth.getForm().getPath(),
              "username",
              auth.getForm().getUsername(),
              "cookie",
              auth.getToken().getCookie()));
    }
    values.put("more", Yaml.block(more.build()));
    return new SettingsForm(name -> values.getOrDefault(name, ""));
  }

  private static boolean fitsItsFields(Auth auth) {
    LoginForm form = auth.getForm();
    return auth.getAllFields().size() == 1
        && (auth.hasForm()
            ? !form.hasUsernameField() && !form.hasPasswordField() && !form.hasSubmit()
            : auth.hasToken() && !auth.getToken().hasHeader());
  }

  /**
   * The variables are not in this form, and stay. So does a password or a token that is left empty.
   */
  Repository over(Repository stored) {
    Settings more =
        Document.yaml("More settings", value("more")).readInto(Settings.newBuilder()).build();
    requireOnce(more);
    Settings.Builder settings =
        stored.getSettings().toBuilder()
            .clear()
            .putAllEnv(stored.getSettings().getEnvMap())
            .mergeFrom(more);
    Settings requirements = ProjectFile.parse("Requirements", value("requirements"));
    if (!requirements.toBuilder()
        .clearRequirements()
        .build()
        .equals(Settings.getDefaultInstance())) {
      throw new InvalidInputException("Requirements may hold only the key requirements");
    }
    settings.mergeFrom(requirements);
    TEXTS.forEach(name -> given(name).ifPresent(text -> settings.setField(field(name), text)));
    given("port")
        .map(text ->
            Optional.ofNullable(Ints.tryParse(text))
                .orElseThrow(() -> new InvalidInputException("port must be a whole number")))
        .ifPresent(settings::setPort);
    given("healthPath").ifPresent(path -> settings.getHealthBuilder().setPath(path));
    try {
      given("healthTimeout")
          .map(Times::parse)
          .ifPresent(time -> settings.getHealthBuilder().setTimeout(Times.toProto(time)));
    } catch (InvalidInputException e) {
      throw new InvalidInputException("health.timeout " + e.getMessage());
    }
    Auth before = stored.getSettings().getAuth();
    if (value("auth").equals("form")) {
      LoginForm.Builder form =
          settings
              .getAuthBuilder()
              .getFormBuilder()
              .setPassword(
                  value("password").isEmpty() ? before.getForm().getPassword() : value("password"));
      given("loginPath").ifPresent(form::setPath);
      given("username").ifPresent(form::setUsername);
    } else if (value("auth").equals("token")) {
      SessionToken.Builder token =
          settings
              .getAuthBuilder()
              .getTokenBuilder()
              .setValue(given("token").orElse(before.getToken().getValue()));
      given("cookie").ifPresent(token::setCookie);
    }
    return Repository.newBuilder()
        .setUrl(value("url").strip())
        .setPool(value("pool").strip())
        .setSettings(settings)
        .build();
  }

  /** Refuses a setting that is given twice, since one value would be silently dropped. */
  private void requireOnce(Settings more) {
    Map<String, Boolean> alsoInMore = new TreeMap<>();
    TEXTS.forEach(name -> alsoInMore.put(name, !more.getField(field(name)).equals("")));
    alsoInMore.put("port", more.hasPort());
    alsoInMore.put("healthPath", !more.getHealth().getPath().isEmpty());
    alsoInMore.put("healthTimeout", more.getHealth().hasTimeout());
    alsoInMore.put("auth", more.getAuth().getWayCase() != Auth.WayCase.WAY_NOT_SET);
    alsoInMore.forEach((name, also) -> {
      if (also && given(name).isPresent()) {
        throw new InvalidInputException(
            name + " is set both in its own field and in More settings; keep one");
      }
    });
  }

  private Optional<String> given(String name) {
    return Optional.of(value(name).strip()).filter(text -> !text.isEmpty());
  }

  private static FieldDescriptor field(String name) {
    return Settings.getDescriptor().findFieldByName(name);
  }
}
