package dev.postern.support.job;

import com.google.common.base.Splitter;
import dev.postern.proto.Element;
import dev.postern.proto.Expect;
import dev.postern.proto.Recording;
import dev.postern.proto.Request;
import dev.postern.proto.Requirement;
import dev.postern.proto.Settings;
import dev.postern.proto.Step;
import dev.postern.support.document.Violation;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What settings must satisfy beyond their schema, whether they come from a file or from the API.
 */
public final class SettingsRules {
  public static final String BUILTIN_PREFIX = "builtin.";
  public static final int MAX_REQUIREMENTS = 200;
  public static final int MAX_STEPS = 200;
  public static final int MAX_SCREENSHOTS = 500;
  private static final int MAX_ID = 100;
  private static final int MAX_TEXT = 2000;
  private static final Pattern RUNTIME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}");
  private static final List<String> METHODS =
      List.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS");

  private final Rules rules = new Rules();

  private SettingsRules() {}

  public static Optional<Violation> check(Settings settings) {
    SettingsRules checker = new SettingsRules();
    checker.application(settings);
    checker.requirements(settings.getRequirementsList());
    return checker.rules.first();
  }

  public static boolean isVariableName(String name) {
    return Rules.isVariableName(name);
  }

  private void application(Settings settings) {
    rules.require(
        !settings.hasRuntime() || RUNTIME.matcher(settings.getRuntime()).matches(),
        "runtime",
        "must be a name such as node-22");
    rules.shellText(settings.getDirectory(), "directory");
    rules.require(
        !settings.getDirectory().startsWith("/")
            && !Splitter.on('/').splitToList(settings.getDirectory()).contains(".."),
        "directory",
        "must be a path inside the repository");
    rules.shellText(settings.getSetup(), "setup");
    rules.shellText(settings.getStart(), "start");
    rules.require(
        !settings.hasStart() || !settings.getStart().isBlank(),
        "start",
        "is empty; leave it out to have it detected");
    rules.require(
        !settings.hasPort() || (settings.getPort() >= 1 && settings.getPort() <= 65535),
        "port",
        "must be between 1 and 65535");
    rules.require(
        !settings.getHealth().hasPath() || settings.getHealth().getPath().startsWith("/"),
        "health.path",
        "must start with /");
    if (settings.getHealth().hasTimeout()) {
      rules.duration(settings.getHealth().getTimeout(), Duration.ofHours(1), "health.timeout");
    }
    rules.variables(settings.getEnvMap(), "env");
    rules.require(
        settings.getRecordList().stream()
            .noneMatch(
                each -> each == Recording.UNRECOGNIZED || each == Recording.RECORDING_UNSPECIFIED),
        "record",
        "names a recording that this release does not have");
  }

  private void requirements(List<Requirement> requirements) {
    rules.atMost(requirements.size(), MAX_REQUIREMENTS, "requirements", "entries");
    long screenshots =
        requirements.stream()
            .flatMap(each -> each.getStepsList().stream())
            .filter(Step::hasScreenshot)
            .count();
    rules.atMost((int) screenshots, MAX_SCREENSHOTS, "requirements", "screenshots");
    Set<String> ids = new HashSet<>();
    for (int index = 0; index < requirements.size(); index++) {
      Requirement requirement = requirements.get(index);
      String path = "requirements[" + index + "]";
      String id = ProjectFile.idOf(requirement, index);
      rules.atMost(id.length(), MAX_ID, path + ".id", "characters");
      rules.require(
          id.chars().noneMatch(Character::isISOControl), path + ".id", "must be one line of text");
      rules.require(
          !id.startsWith(BUILTIN_PREFIX), path + ".id", "may not start with \"builtin.\"");
      rules.require(ids.add(id), path + ".id", "repeats \"" + id + "\"");
      rules.atMost(requirement.getText().length(), MAX_TEXT, path + ".text", "characters");
      rules.require(
          !requirement.getText().isBlank() || requirement.getStepsCount() > 0,
          path,
          "needs steps or a text");
      rules.atMost(requirement.getStepsCount(), MAX_STEPS, path + ".steps", "steps");
      for (int step = 0; step < requirement.getStepsCount(); step++) {
        step(requirement.getSteps(step), path + ".steps[" + step + "]");
      }
    }
  }

  private void step(Step step, String path) {
    switch (step.getActionCase()) {
      case GOTO ->
          rules.require(
              !step.getGoto().getPath().isBlank(), path + ".goto", "needs a path, such as /");
      case CLICK -> element(step.getClick().getElement(), path + ".click");
      case FILL -> {
        element(step.getFill().getElement(), path + ".fill");
        rules.require(
            step.getFill().hasValue(), path + ".fill", "needs a value; \"\" clears the field");
      }
      case PRESS -> {
        rules.require(
            !step.getPress().getKey().isEmpty(), path + ".press", "needs a key, such as Enter");
        if (step.getPress().hasElement()) {
          element(step.getPress().getElement(), path + ".press");
        }
      }
      case EXPECT -> expect(step.getExpect(), path + ".expect");
      case REQUEST -> request(step.getRequest(), path + ".request");
      case SCREENSHOT ->
          rules.atMost(
              step.getScreenshot().getName().length(), MAX_ID, path + ".screenshot", "characters");
      case ACTION_NOT_SET ->
          rules.require(false, path, "needs an action, such as goto, click or expect");
    }
  }

  private void expect(Expect expect, String path) {
    if (expect.hasElement() || expect.hasCount() || expect.hasVisible() || !expect.hasUrl()) {
      element(expect.getElement(), path);
    }
    rules.require(expect.getCount() >= 0, path + ".count", "cannot be negative");
    rules.require(
        !(expect.hasCount() && expect.hasVisible() && !expect.getVisible()),
        path,
        "cannot have both count and visible: false");
  }

  private void request(Request request, String path) {
    rules.require(!request.getPath().isBlank(), path, "needs a path");
    rules.require(
        !request.hasMethod() || METHODS.contains(request.getMethod().toUpperCase(Locale.ROOT)),
        path + ".method",
        "must be one of: " + String.join(", ", METHODS));
    rules.require(
        !request.hasStatus() || (request.getStatus() >= 100 && request.getStatus() <= 599),
        path + ".status",
        "must be between 100 and 599");
  }

  private void element(Element element, String path) {
    long ways =
        Stream.of(
                element.hasRole(),
                element.hasLabel(),
                element.hasPlaceholder(),
                element.hasTestId(),
                element.hasSelector())
            .filter(given -> given)
            .count();
    rules.require(!element.hasName() || element.hasRole(), path + ".name", "needs role beside it");
    rules.require(
        ways > 0 || element.hasText(),
        path,
        "must name an element by role, label, text, placeholder, testId or selector");
    rules.require(
        ways <= 1, path, "may have only one of role, label, placeholder, testId and selector");
    // Empty text matches everything, which would make a check that cannot fail.
    element
        .getAllFields()
        .forEach((field, value) ->
            rules.require(
                !value.toString().isBlank(), path + "." + field.getJsonName(), "is empty"));
  }
}
