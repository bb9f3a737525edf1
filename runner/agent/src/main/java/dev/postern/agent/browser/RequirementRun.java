package dev.postern.agent.browser;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.Locator;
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
final class RequirementRun {
  /** Signs a user in, in a fresh browser context. */
  interface Door {
    BrowserUser admit(String user) throws JobFailure, IOException;
  }

  private final Door door;
  private final Dialogs dialogs;
  private final Clipboard clipboard = new Clipboard();
  private final Map<String, BrowserUser> visitors = new LinkedHashMap<>();
  private final Map<String, String> saved = new HashMap<>();
  private final List<String> evidence = new ArrayList<>();
  private final List<String> calls = new ArrayList<>();
  private Runnable beforeInput = () -> {};
  private String user;
  private Optional<ElementHandle> subject = Optional.empty();

  RequirementRun(AppUnderTest site, String firstUser, Door door) throws JobFailure, IOException {
    this.door = door;
    dialogs = new Dialogs(site);
    user = firstUser;
    become(firstUser);
  }

  void become(String name) throws JobFailure, IOException {
    if (!visitors.containsKey(name)) {
      BrowserUser visitor = door.admit(name);
      dialogs.watch(visitor.context());
      clipboard.watch(visitor.context());
      visitors.put(name, visitor);
    }
    user = name;
  }

  String user() {
    return user;
  }

  BrowserUser visitor() {
    return requireNonNull(visitors.get(user));
  }

  Collection<BrowserUser> visitors() {
    return visitors.values();
  }

  Tab tab() {
    return visitor().tab();
  }

  Dialogs dialogs() {
    return dialogs;
  }

  /** Variables that requests have saved. */
  Map<String, String> saved() {
    return saved;
  }

  /** The names of the artifacts so far. */
  List<String> evidence() {
    return evidence;
  }

  /** A line for each request, with nothing of its answer but the status. */
  List<String> calls() {
    return calls;
  }

  /** The element that the steps were last about, which the closing screenshot outlines. */
  Optional<ElementHandle> subject() {
    return subject;
  }

  /** Makes the first visible match the subject, if there is one. */
  @CanIgnoreReturnValue
  Optional<ElementHandle> pointAt(Locator matches) throws StepFailure {
    Optional<ElementHandle> first =
        tab().ask(() -> Elements.visible(matches).first().elementHandles().stream().findFirst());
    subject = first.or(() -> subject);
    return first;
  }

  /** It runs once, when the next input has found its element. */
  void beforeInput(Runnable look) {
    beforeInput = look;
  }

  void inputIsNext() {
    Runnable look = beforeInput;
    beforeInput = () -> {};
    look.run();
  }

  void pointAtNothing() {
    subject = Optional.empty();
  }
}
