package dev.postern.agent.browser.user;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.Locator;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.page.Elements;
import dev.postern.agent.browser.page.Tab;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One try at one requirement: its users, and what its steps leave for those after them. */
public final class RequirementRun {
  /** Signs a user in, in a fresh browser context. */
  public interface UserFactory {
    BrowserUser signIn(String name) throws JobFailure, IOException;
  }

  private final UserFactory factory;
  private final Dialogs dialogs = new Dialogs();
  private final Clipboard clipboard = new Clipboard();
  private final Map<String, BrowserUser> users = new LinkedHashMap<>();
  private final Map<String, String> saved = new HashMap<>();
  private final List<String> evidence = new ArrayList<>();
  private final List<String> calls = new ArrayList<>();

  private String userName;
  private Optional<ElementHandle> subject = Optional.empty();

  public RequirementRun(String firstUser, UserFactory factory) throws JobFailure, IOException {
    this.factory = factory;

    userName = firstUser;
    become(firstUser);
  }

  public void become(String name) throws JobFailure, IOException {
    if (!users.containsKey(name)) {
      BrowserUser user = factory.signIn(name);
      dialogs.watch(user.context());
      clipboard.watch(user.context());
      users.put(name, user);
    }
    userName = name;
  }

  public String userName() {
    return userName;
  }

  public BrowserUser user() {
    return requireNonNull(users.get(userName));
  }

  public Collection<BrowserUser> users() {
    return users.values();
  }

  public Tab tab() {
    return user().tab();
  }

  public Dialogs dialogs() {
    return dialogs;
  }

  /** Variables that requests have saved. */
  public Map<String, String> saved() {
    return saved;
  }

  /** The names of the artifacts so far. */
  public List<String> evidence() {
    return evidence;
  }

  /** A line for each request, with nothing of its answer but the status. */
  public List<String> calls() {
    return calls;
  }

  /** The element that the steps were last about, which the closing screenshot outlines. */
  public Optional<ElementHandle> subject() {
    return subject;
  }

  /** Makes the first visible match the subject, if there is one. */
  @CanIgnoreReturnValue
  public Optional<ElementHandle> pointAt(Locator matches) throws StepFailure {
    Optional<ElementHandle> first =
        tab().ask(() -> Elements.visible(matches).first().elementHandles().stream().findFirst());
    subject = first.or(() -> subject);
    return first;
  }

  public void pointAtNothing() {
    subject = Optional.empty();
  }
}
