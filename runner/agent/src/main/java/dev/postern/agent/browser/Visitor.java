package dev.postern.agent.browser;

import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.options.LoadState;
import dev.postern.support.job.StepRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One user: a browser context and its tabs. */
final class Visitor {
  static final String POPUP = "popup";

  private final HeaderLog headers;
  private final BrowserContext context;
  private final Site site;
  private final Credentials credentials;
  private final Sightings sightings;
  private final Consumer<Page> onAdoption;
  private final SequencedMap<Page, Tab> all = new LinkedHashMap<>();
  private final Map<String, Tab> named = new HashMap<>();
  private final Map<Tab, AutoCloseable> seeding = new HashMap<>();
  private final List<Consumer<Page>> preferences = new ArrayList<>();
  private final RefusedNavigations refused;
  private Tab current;

  /** {@code onAdoption} hears of each page that steps are going to use. */
  Visitor(
      HeaderLog headers,
      Site site,
      Credentials credentials,
      Sightings sightings,
      Consumer<Page> onAdoption) {
    this.headers = headers;
    headers.begin(site.seen());
    context = headers.context();
    this.site = site;
    this.credentials = credentials;
    this.sightings = sightings;
    this.onAdoption = onAdoption;
    context.setDefaultTimeout((double) Tab.PATIENCE.toMillis());
    context.setDefaultNavigationTimeout((double) Wait.DEFAULT_TIMEOUT.toMillis());
    context.addInitScript(Scripts.WATCH);
    site.cover().watch(context);
    context.onRequest(request -> request.headers().forEach(site.seen()::header));
    context.onPage(page -> all.put(page, new Tab(page, sightings)));
    sightings.watch(context);
    refused = new RefusedNavigations(context, site.destinations(), sightings);
    current = open(StepRules.FIRST);
  }

  BrowserContext context() {
    return context;
  }

  /** Learns the credentials that this user has been given or has sent, so that they are masked. */
  void noteSecrets() {
    site.seen().cookies(context);
    headers.readQueuedInto(site.seen());
  }

  /** For answers that leave while the context is open, and so before its HAR can be read. */
  void noteEveryHeader() {
    headers.queueAll();
  }

  /** Does something in the browser. If that led where steps may not go, that is why it failed. */
  <T> T guarded(Tab.Question<T> work) throws StepFailure {
    try {
      T result = work.ask();
      refused.requireNone();
      return result;
    } catch (StepFailure | PlaywrightException e) {
      refused.requireNone();
      throw e;
    }
  }

  RefusedNavigations refused() {
    return refused;
  }

  Credentials credentials() {
    return credentials;
  }

  Tab tab() {
    return current;
  }

  /** The current tab, or one that is still open if that has closed itself. */
  Tab lastSeen() {
    return current.page().isClosed()
        ? all.values().stream().filter(Tab::isReadable).findFirst().orElse(current)
        : current;
  }

  boolean hasCrashed() {
    return all.values().stream().anyMatch(Tab::hasCrashed);
  }

  void switchTo(String name) throws StepFailure {
    current = name.equals(POPUP) ? popup() : named.containsKey(name) ? named.get(name) : open(name);
    if (current.page().isClosed()) {
      throw StepFailure.unmet("The tab " + name + " has closed.");
    }
    current.page().bringToFront();
  }

  private Tab open(String name) {
    Page page =
        named.isEmpty() && !context.pages().isEmpty()
            ? context.pages().getFirst()
            : context.newPage();
    Tab tab = all.computeIfAbsent(page, _ -> new Tab(page, sightings));
    adopt(name, tab);
    if (!credentials.session().isEmpty()) {
      seeding.put(
          tab,
          page.addInitScript(
              "if (location.origin === %s) for (const [key, value] of Object.entries(%s)) sessionStorage.setItem(key, value)"
                  .formatted(
                      Scripts.literal(site.origin()), Scripts.literal(credentials.session()))));
    }
    return tab;
  }

  private Tab popup() throws StepFailure {
    Supplier<Optional<Tab>> newest =
        () ->
            all.reversed().values().stream()
                .takeWhile(tab -> !tab.equals(named.get(POPUP)))
                .filter(tab -> !named.containsValue(tab))
                .findFirst();
    if (!current.holds(() -> newest.get().isPresent())) {
      return Optional.ofNullable(named.get(POPUP))
          .orElseThrow(
              () -> StepFailure.unmet("Expected the page to open a new tab, but it opened none."));
    }
    Tab tab = newest.get().orElseThrow();
    adopt(POPUP, tab);
    // Its first request left before it could be given the headers.
    tab.setTimeout(
        Optional.of(current.timeout()).filter(timeout -> !timeout.equals(Wait.DEFAULT_TIMEOUT)));
    tab.navigate(
        credentials.headersFor(tab.page().url()).isEmpty()
            ? page -> page.waitForLoadState(LoadState.DOMCONTENTLOADED)
            : Tab.RELOAD);
    return tab;
  }

  private void adopt(String name, Tab tab) {
    named.put(name, tab);
    preferences.forEach(preference -> preference.accept(tab.page()));
    if (!credentials.headers().isEmpty()) {
      new DevTools(tab.page())
          .intercept(
              credentials.origins().stream().map(origin -> origin + "/*").toList(),
              request -> Optional.of(credentials.headersFor(request.get("url").getAsString())));
    }
    onAdoption.accept(tab.page());
  }

  /** For all of this user's tabs, now and later. */
  void prefer(Consumer<Page> preference) {
    preferences.add(preference);
    named.values().stream().map(Tab::page).filter(page -> !page.isClosed()).forEach(preference);
    current.settle();
  }

  void goTo(String url) throws StepFailure {
    current.navigate(
        page -> page.navigate(url, new Page.NavigateOptions().setWaitUntil(Tab.OPENED)));
    if (seeding.containsKey(current) && Site.originOf(url).equals(site.origin())) {
      try {
        // From here on the storage is the application's, and signing out may empty it.
        seeding.remove(current).close();
      } catch (Exception e) {
        throw new PlaywrightException("the session storage could not be left to the page", e);
      }
    }
  }
}
