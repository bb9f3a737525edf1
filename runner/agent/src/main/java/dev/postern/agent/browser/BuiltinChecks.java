package dev.postern.agent.browser;

import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Response;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.Finding;
import dev.postern.proto.Verdict;
import dev.postern.support.job.Builtin;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What is wrong on any page, whatever the requirements say. It watches every page that they open.
 */
final class BuiltinChecks {
  private static final int MAX_SHOWN = 5;

  private final Site site;
  private final PhaseLog log;
  private final Set<String> serverErrors = new LinkedHashSet<>();
  private final Set<String> exceptions = new LinkedHashSet<>();
  private boolean sawHome;

  BuiltinChecks(Site site, PhaseLog log) {
    this.site = site;
    this.log = log;
  }

  void watch(BrowserContext context) {
    context.onResponse(this::answered);
    context.onWebError(error -> {
      String where = error.page() == null ? "a page" : site.show(error.page().url());
      log.note("Uncaught on " + where + ": " + error.error());
      remember(exceptions, "On " + where + ": " + site.excerpt(withoutStack(error.error())));
    });
  }

  /** Playwright gives the message and then the stack, which repeats it. */
  private static String withoutStack(String error) {
    return error
        .lines()
        .takeWhile(line -> !line.matches("\\s+at .*"))
        .distinct()
        .collect(Collectors.joining("\n"));
  }

  private void answered(Response response) {
    String path = site.show(response.url());
    if (response.status() >= 400) {
      log.note(response.request().method() + " " + path + " answered " + response.status());
    }
    if (response.request().isNavigationRequest() && path.startsWith("/")) {
      sawHome |= path.equals("/");
      if (response.status() >= 500) {
        serverError("The page " + path + " answered " + response.status() + ".");
      }
    }
  }

  void serverError(String description) {
    remember(serverErrors, description);
  }

  private static void remember(Set<String> seen, String description) {
    if (seen.size() < MAX_SHOWN) {
      seen.add(description);
    }
  }

  boolean sawHome() {
    return sawHome;
  }

  List<Finding> findings(List<String> evidence) {
    return List.of(
        finding(Builtin.SERVER_ERROR, serverErrors, evidence),
        finding(Builtin.UNCAUGHT_EXCEPTION, exceptions, evidence));
  }

  private static Finding finding(Builtin check, Set<String> problems, List<String> evidence) {
    return Finding.newBuilder()
        .setId(check.id())
        .setText(check.text())
        .setBlocking(true)
        .setVerdict(problems.isEmpty() ? Verdict.VERDICT_MET : Verdict.VERDICT_UNMET)
        .setDetail(problems.isEmpty() ? "None was seen." : String.join("\n", problems))
        .addAllEvidence(evidence)
        .build();
  }
}
