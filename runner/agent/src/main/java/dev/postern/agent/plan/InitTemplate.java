package dev.postern.agent.plan;

import com.google.gson.JsonPrimitive;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes the postern.yaml that "postern init" offers. */
public final class InitTemplate {
  private static final List<String> USUAL_RUNTIMES =
      List.of(
          "node-22",
          "node-24",
          "python-3.13",
          "python-3.14",
          "java-21",
          "java-25",
          "go-1.26",
          "bun-1");
  private static final List<String> SERVICE_KEYS =
      List.of(
          "name",
          "aliases",
          "image",
          "entrypoint",
          "command",
          "directory",
          "setup",
          "prepare",
          "start",
          "port",
          "published",
          "env",
          "volumes",
          "depends_on",
          "once",
          "healthcheck");

  private final StringBuilder text = new StringBuilder();

  private InitTemplate() {}

  /**
   * {@code reviewed} are the files that a review would get. No other is read for its variables, so
   * the secrets in a .env that git ignores stay out of the result.
   */
  public static String of(Path directory, Collection<String> reviewed)
      throws JobFailure, IOException {
    Set<String> paths = new HashSet<>(Set.of(""));
    reviewed.forEach(file -> paths.addAll(ProjectFiles.upFrom(file)));
    ProjectFiles files = new ProjectFiles(directory);
    PlanInputs inputs =
        new PlanInputs(
            Map.of(),
            Set.of(),
            true,
            path -> paths.contains(path) && paths.contains(target(directory, path)));
    Plan plan = Planner.plan(Settings.getDefaultInstance(), files, inputs);
    return new InitTemplate().write(plan, withoutFurtherDetection(plan.settings(), files, inputs));
  }

  /** A link that git tracks may lead to a file that it ignores. */
  private static String target(Path directory, String path) {
    try {
      return directory.toRealPath().relativize(directory.resolve(path).toRealPath()).toString();
    } catch (IOException _) {
      return path;
    }
  }

  /** Turns off what a review would detect on top of these settings. */
  private static Settings withoutFurtherDetection(
      Settings settings, ProjectFiles files, PlanInputs inputs) throws JobFailure, IOException {
    Planning planning =
        new Planning(settings, settings.getDirectory(), files, inputs, new AppFinder(files, ""));
    Settings.Builder written = settings.toBuilder();
    if (ComposeFiles.find(planning, Optional.empty()).isPresent()) {
      written.setCompose("false");
    }
    if (!settings.hasPrepare()
        && Planner.plan(written.build(), files, inputs).settings().hasPrepare()) {
      written.setPrepare("");
    }
    return written.build();
  }

  private String write(Plan plan, Settings settings) throws JobFailure {
    comment(
        plan.detected()
            + (settings.getServicesCount() + settings.getEnvCount() == 0
                ? " A key that you remove is detected at each review."
                : ""));
    plan.notes().forEach(this::comment);
    plan.warnings().forEach(this::comment);
    if (!plan.runtime().family().isEmpty()) {
      line("runtime", plan.runtime().choose(USUAL_RUNTIMES.getFirst(), USUAL_RUNTIMES));
    }
    if (!settings.getDirectory().isEmpty()) {
      line("directory", settings.getDirectory());
    }
    line("setup", settings.getSetup());
    if (!settings.getPrepare().isEmpty()
        || settings.getServicesList().stream().anyMatch(Service::hasPrepare)) {
      comment(
          "A prepare command that is written here always runs, on whichever database the variables and secrets name.");
    }
    if (settings.hasPrepare()) {
      line("prepare", settings.getPrepare());
    }
    line("start", settings.getStart());
    if (settings.hasPort()) {
      line("port", settings.getPort());
    }
    map("env", settings.getEnvMap());
    text.append(settings.hasCompose() ? "compose: false\n" : "");
    text.append(settings.getServicesCount() > 0 ? "services:\n" : "");
    settings.getServicesList().forEach(this::service);
    map("routes", settings.getRoutesMap());
    return text
        + """

        # Without these two, requirements take the place of following links and comparing with the base.
        explore: true
        changes: true

        requirements:
          - id: home
            text: The home page opens
            steps:
              - goto: /
              # - click: { role: button, name: Add to cart }
              # - expect: { text: 1 item }
        """;
  }

  private void service(Service service) {
    Map<FieldDescriptor, Object> values = service.getAllFields();
    for (String key : SERVICE_KEYS) {
      FieldDescriptor field = Service.getDescriptor().findFieldByName(key);
      Object value = values.get(field);
      if (field.isMapField()) {
        map("    env", service.getEnvMap());
      } else if (value != null) {
        line((key.equals("name") ? "  - " : "    ") + field.getJsonName(), value);
      }
    }
  }

  private void map(String key, Map<String, String> values) {
    if (!values.isEmpty()) {
      text.append(key).append(":\n");
      String indent = " ".repeat(key.length() - key.strip().length() + 2);
      new TreeMap<>(values).forEach((name, value) -> line(indent + scalar(name), value));
    }
  }

  private void comment(String sentence) {
    text.append("# ").append(sentence.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", " ")).append('\n');
  }

  private void line(String key, Object value) {
    text.append(key)
        .append(": ")
        .append(
            value instanceof List<?> items
                ? items.stream()
                    .map(InitTemplate::scalar)
                    .collect(Collectors.joining(", ", "[", "]"))
                : scalar(value))
        .append('\n');
  }

  /** Text is quoted if an editor could take it for a number, a boolean or nothing. */
  private static String scalar(Object value) {
    if (!(value instanceof String string)) {
      return value.toString();
    }
    boolean plain =
        string.matches("[\\w./(][\\w .()/&;$\"=@:-]*+")
            && !string.matches("(?i).*(: |[: ]$).*|null|true|false|yes|no|on|off|[\\d.][\\w.]*");
    return plain ? string : quoted(string);
  }

  /** JSON leaves some characters bare that YAML allows only as escapes. */
  private static String quoted(String string) {
    return Pattern.compile("[\\x7f-\\x9f\\ufeff\\ufffe\\uffff]")
        .matcher(new JsonPrimitive(string).toString())
        .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
  }
}
