package dev.postern.agent.browser.user;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import com.google.common.collect.Maps;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.options.LoadState;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.Interception;
import dev.postern.agent.browser.driver.JsonValues;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.page.PageProblems;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.page.Wait;
import dev.postern.support.job.Origins;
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
public final class BrowserUser {
  static final String POPUP = "popup";

  private final HeaderLog headers;
  private final BrowserContext context;
  private final AppUnderTest app;
  private final Credentials credentials;
  private final PageProblems problems;
  private final Consumer<Page> onAdoption;
  private final SequencedMap<Page, Tab> all = new LinkedHashMap<>();
  private final Map<String, Tab> named = new HashMap<>();
  private final Map<Tab, AutoCloseable> seeding = new HashMap<>();
  private final List<Consumer<Page>> preferences = new ArrayList<>();
  private final RefusedNavigations refused;
  private final LoginWatch login;

  /** What a new tab finds in its session storage. */
  private Map<String, String> session;

  private Tab current;

  /** {@code onAdoption} hears of each page that steps are going to use. */
  public BrowserUser(
      HeaderLog headers,
      AppUnderTest app,
      Credentials credentials,
      PageProblems problems,
      Consumer<Page> onAdoption) {
    this.headers = headers;
    headers.begin(app.seen());
    context = headers.context();
    this.app = app;
    this.credentials = credentials;
    this.problems = problems;
    this.onAdoption = onAdoption;
    context.setDefaultTimeout((double) Tab.DEFAULT_TIMEOUT.toMillis());
    context.setDefaultNavigationTimeout((double) Wait.DEFAULT_TIMEOUT.toMillis());
    Scripts.runFirst(context, Tab.WATCH);
    app.cover().watch(context);
    context.onRequest(request -> request.headers().forEach(app.seen()::header));
    context.onPage(page -> all.put(page, new Tab(page, problems, this::isOfApplication)));
    problems.watch(context);
    refused = new RefusedNavigations(context, app.destinations(), problems);
    login = new LoginWatch(context, app, credentials);
    session = credentials.session();
    current = open(StepRules.FIRST);
  }

  public BrowserContext context() {
    return context;
  }

  /** An origin that is given the login's credentials is the application's too. */
  private boolean isOfApplication(String url) {
    return app.destinations().isOfApplication(url)
        || credentials.origins().contains(Origins.of(url));
  }

  /** Learns the credentials that this user has been given or has sent, so that they are masked. */
  public void noteSecrets() {
    app.seen().cookies(context);
    headers.readQueuedInto(app.seen());
  }

  /** For answers that leave while the context is open, and so before its HAR can be read. */
  public void noteEveryHeader() {
    headers.queueAll();
  }

  /** Does something in the browser. If that led where steps may not go, that is why it failed. */
  public <T> T guarded(Tab.Question<T> work) throws StepFailure {
    try {
      T result = work.ask();
      refused.requireNone();
      return result;
    } catch (StepFailure | PlaywrightException e) {
      refused.requireNone();
      throw e;
    }
  }

  public RefusedNavigations refused() {
    return refused;
  }

  public LoginWatch login() {
    return login;
  }

  /** What the context holds now. Its secrets are masked from then on. */
  public StorageState storageState() throws StepFailure {
    StorageState state = stored();
    state.noteSecrets(app.seen());
    return state;
  }

  /** With these, a fresh context carries on where this one is. */
  public Credentials continued() throws StepFailure {
    return credentials.with(stored());
  }

  private StorageState stored() throws StepFailure {
    String json = context.storageState(new BrowserContext.StorageStateOptions().setIndexedDB(true));
    return new StorageState(
        JsonValues.parse(json).orElseThrow(), sessionStorage().orElse(credentials.session()));
  }

  /** Of the current tab, if that shows the application. */
  private Optional<Map<String, String>> sessionStorage() throws StepFailure {
    if (!current.isReadable() || !Origins.of(current.page().url()).equals(app.origin())) {
      return Optional.empty();
    }
    Map<String, String> items = new HashMap<>();
    // Across a navigation, which a login's last page often makes.
    return current.holds(() -> {
      if (current.page().evaluate("({ ...sessionStorage })") instanceof Map<?, ?> found) {
        found.forEach((key, value) -> items.put(String.valueOf(key), String.valueOf(value)));
      }
      return true;
    })
        ? Optional.of(items)
        : Optional.empty();
  }

  public Credentials credentials() {
    return credentials;
  }

  /** What a request step must add itself. Playwright sends cookies, but not in UTF-8. */
  public Map<String, String> headersOfRequest(String url) {
    List<String> cookies =
        context.cookies(url).stream().map(cookie -> cookie.name + "=" + cookie.value).toList();
    List<String> encoded = cookies.stream().map(BrowserUser::asBytes).toList();
    Map<String, String> added = new HashMap<>(credentials.headersFor(url));
    if (!encoded.equals(cookies)) {
      added.putIfAbsent("Cookie", String.join("; ", encoded));
    }
    return added;
  }

  /** A character for each byte, as a cookie that was set by a request step has already. */
  private static String asBytes(String cookie) {
    return ISO_8859_1.newEncoder().canEncode(cookie)
            && Utf8.isWellFormed(cookie.getBytes(ISO_8859_1))
        ? cookie
        : new String(cookie.getBytes(UTF_8), ISO_8859_1);
  }

  Tab tab() {
    return current;
  }

  /** The current tab, or one that is still open if that has closed itself. */
  public Tab lastSeen() {
    return current.page().isClosed()
        ? all.values().stream().filter(Tab::isReadable).findFirst().orElse(current)
        : current;
  }

  /** Before the context closes. */
  public void unblockRecordings() {
    headers.readQueuedInto(app.seen());
    List.copyOf(all.values()).forEach(Tab::unblockRecordings);
  }

  public boolean hasCrashed() {
    return all.values().stream().anyMatch(Tab::hasCrashed);
  }

  public void switchTo(String name) throws StepFailure {
    if (!credentials.session().isEmpty()) {
      // A new tab must not bring back what signing out has removed.
      session =
          sessionStorage()
              .map(items -> Maps.filterKeys(items, credentials.session()::containsKey))
              .orElse(session);
    }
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
    Tab tab = all.computeIfAbsent(page, _ -> new Tab(page, problems, this::isOfApplication));
    adopt(name, tab);
    if (!session.isEmpty()) {
      // Only for the page that enters the origin: one that it leads to may find the storage
      // emptied.
      seeding.put(
          tab,
          page.addInitScript(
              "if (self === top && location.origin === %s && !navigation.activation?.from) for (const [key, value] of Object.entries(%s)) sessionStorage.setItem(key, value)"
                  .formatted(Scripts.literal(app.origin()), Scripts.literal(session))));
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
      login.watchSockets(tab);
      Interception.start(
          tab.page(),
          credentials.origins().stream().map(origin -> origin + "/*").toList(),
          request -> Optional.of(credentials.headersFor(request.get("url").getAsString())));
    }
    onAdoption.accept(tab.page());
  }

  /** For all of this user's tabs, now and later. */
  public void prefer(Consumer<Page> preference) {
    preferences.add(preference);
    named.values().stream().map(Tab::page).filter(page -> !page.isClosed()).forEach(preference);
    current.settle();
  }

  public void goTo(String url) throws StepFailure {
    login.opening(url);
    current.navigate(
        page -> page.navigate(url, new Page.NavigateOptions().setWaitUntil(Tab.OPENED)));
    if (seeding.containsKey(current) && Origins.of(url).equals(app.origin())) {
      try {
        // From here on the storage is the application's, and signing out may empty it.
        seeding.remove(current).close();
      } catch (Exception e) {
        throw new PlaywrightException("the session storage could not be left to the page", e);
      }
    }
  }
}
