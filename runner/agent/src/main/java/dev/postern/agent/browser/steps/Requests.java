package dev.postern.agent.browser.steps;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.gson.JsonElement;
import com.microsoft.playwright.APIResponse;
import com.microsoft.playwright.options.FormData;
import com.microsoft.playwright.options.RequestOptions;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.JsonValues;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.page.TextMatcher;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.proto.Request;
import dev.postern.support.job.Origins;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The request step. It shares its user's cookies. */
record Requests(RequirementRun run, TextMatcher texts) {
  private static final int MAX_REDIRECTS = 10;
  private static final int MAX_BODY_BYTES = 16 << 20;

  void check(Request request, Request written) throws StepFailure {
    boolean hasBody = request.hasBody() || request.hasJson() || request.getFormCount() > 0;
    String method =
        request.hasMethod() ? Ascii.toUpperCase(request.getMethod()) : hasBody ? "POST" : "GET";
    String call = method + " " + written.getPath();
    request.getHeadersMap().forEach(texts.app().seen()::header);
    APIResponse response = send(request, method);
    run.user().login().requested(request, response.url(), response.status());
    try {
      texts.app().seen().cookies(run.user().context());
      run.calls().add(call + " → " + response.status());
      if (request.hasStatus()
          ? response.status() != request.getStatus()
          : response.status() >= 400) {
        throw StepFailure.unmet(
            "Expected "
                + call
                + " to answer "
                + (request.hasStatus() ? request.getStatus() : "below 400")
                + ", but it answered "
                + response.status()
                + ".");
      }
      for (var header : request.getResponseHeadersMap().entrySet()) {
        String actual = response.headers().get(Ascii.toLowerCase(header.getKey()));
        if (actual == null
            || !texts.contains(actual, header.getValue(), true, request.getPartial())) {
          throw StepFailure.unmet(
              "Expected the header "
                  + header.getKey()
                  + " of the answer to "
                  + call
                  + " to contain \""
                  + written.getResponseHeadersOrDefault(header.getKey(), "")
                  + "\", but "
                  + (actual == null
                      ? "there is none."
                      : "it is: "
                          + texts.app().excerpt(actual)
                          + texts.hint(actual, header.getValue(), true)));
        }
      }
      if (request.hasContains() || readsJson(request)) {
        Optional<StepFailure> refusal =
            texts
                .app()
                .destinations()
                .refusalOfBody(
                    response.url(),
                    response.status(),
                    response.headers().getOrDefault("content-type", ""));
        if (refusal.isPresent()) {
          throw refusal.get();
        }
        checkBody(response.body(), request, written, call);
      }
    } finally {
      response.dispose();
    }
  }

  private static boolean readsJson(Request request) {
    return request.hasMatches() || request.hasFields() || request.getSaveCount() > 0;
  }

  /** Follows redirects itself, so that headers go to no origin that they were not meant for. */
  private APIResponse send(Request request, String firstMethod) throws StepFailure {
    String url = texts.app().url(request.getPath());
    String origin = Origins.of(url);
    String method = firstMethod;
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      var options =
          RequestOptions.create()
              .setMethod(method)
              .setIgnoreHTTPSErrors(texts.app().destinations().isExcusedFromVerification(url))
              .setTimeout((double) run.tab().timeout().toMillis())
              .setMaxRedirects(0);
      Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      if (method.equals(firstMethod)) {
        addBody(request, options, headers);
      }
      headers.putAll(run.user().headersOfRequest(url));
      headers.putAll(Origins.of(url).equals(origin) ? request.getHeadersMap() : Map.of());
      headers.forEach(options::setHeader);
      APIResponse response = run.user().context().request().fetch(url, options);
      String location = response.headers().get("location");
      if (location == null
          || !Set.of(301, 302, 303, 307, 308).contains(response.status())
          || request.getStatus() / 100 == 3) {
        return response;
      }
      method =
          (response.status() == 303 && !method.equals("HEAD"))
                  || (response.status() < 303 && method.equals("POST"))
              ? "GET"
              : method;
      response.dispose();
      url = texts.app().reachable(resolve(response.url(), location));
    }
    throw StepFailure.unmet("The request was redirected more than " + MAX_REDIRECTS + " times.");
  }

  /** By the browser's rules, which accept more than Java's. */
  private String resolve(String url, String location) throws StepFailure {
    Tab tab = run.tab();
    String script = "([location, url]) => new URL(location, url).href";
    return tab.ask(() -> String.valueOf(tab.page().evaluate(script, List.of(location, url))));
  }

  private static void addBody(
      Request request, RequestOptions options, Map<String, String> headers) {
    if (request.getFormCount() > 0) {
      FormData form = FormData.create();
      request.getFormMap().forEach(form::set);
      options.setForm(form);
    } else if (request.hasJson() || request.hasBody()) {
      headers.put(
          "Content-Type", request.hasJson() ? "application/json" : "text/plain; charset=utf-8");
      options.setData((request.getJson() + request.getBody()).getBytes(UTF_8));
    }
  }

  private void checkBody(byte[] bytes, Request request, Request written, String call)
      throws StepFailure {
    if (bytes.length > MAX_BODY_BYTES) {
      throw StepFailure.unverified(
          "The answer to " + call + " is larger than the limit of 16 MiB.");
    }
    String body = new String(bytes, UTF_8);
    Supplier<String> instead =
        () -> ", but it is" + (body.isBlank() ? " empty." : ": " + texts.app().excerptOfBody(body));
    if (!texts.contains(body, request.getContains(), true, request.getPartial())) {
      throw StepFailure.unmet(
          "Expected the answer to "
              + call
              + " to contain \""
              + written.getContains()
              + "\""
              + instead.get()
              + (texts.app().cover().selectors().isEmpty()
                  ? texts.hint(body, request.getContains(), true)
                  : ""));
    }
    if (!readsJson(request)) {
      return;
    }
    JsonElement json =
        JsonValues.parse(body)
            .orElseThrow(() ->
                StepFailure.unmet(
                    "Expected the answer to " + call + " to be JSON" + instead.get()));
    // First, so that a token is known to be one before a finding can quote it.
    for (var save : request.getSaveMap().entrySet()) {
      JsonValues.at(json, save.getValue())
          .map(JsonValues::text)
          .ifPresent(value -> {
            run.saved().put(save.getKey(), value);
            if ((save.getKey() + save.getValue())
                .matches("(?i).*(token|secret|password|session|key).*")) {
              texts.app().seen().stored(value);
            }
          });
    }
    Optional<JsonValues.Mismatch> mismatch =
        JsonValues.parse(request.getMatches())
            .flatMap(wanted -> JsonValues.mismatch("", wanted, Optional.of(json)))
            .or(() ->
                JsonValues.parse(request.getFields()).stream()
                    .flatMap(fields -> fields.getAsJsonObject().entrySet().stream())
                    .flatMap(field ->
                        JsonValues.mismatch(
                            field.getKey(), field.getValue(), JsonValues.at(json, field.getKey()))
                            .stream())
                    .findFirst())
            .or(() ->
                request.getSaveMap().values().stream()
                    .filter(path -> JsonValues.at(json, path).isEmpty())
                    .map(path -> new JsonValues.Mismatch(path, "there", "absent"))
                    .findFirst());
    if (mismatch.isPresent()) {
      throw StepFailure.unmet(
          "Expected "
              + (mismatch.get().path().isEmpty() ? "" : mismatch.get().path() + " in ")
              + "the answer to "
              + call
              + " to be "
              + texts.app().excerpt(mismatch.get().wanted())
              + ", but it is "
              + texts.app().excerptOfBody(mismatch.get().actual())
              + ".");
    }
  }
}
