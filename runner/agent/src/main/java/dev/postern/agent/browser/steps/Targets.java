package dev.postern.agent.browser.steps;

import static java.util.Objects.requireNonNull;

import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.BoundingBox;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.page.Elements;
import dev.postern.agent.browser.page.Matches;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.proto.Element;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Finds the element that an input is meant for.
 *
 * @param onReady runs when the element is there and listens, just before the input
 */
record Targets(RequirementRun run, Runnable onReady) {

  /** The one match that a person would use, once it listens. */
  Locator find(Element element, Element written, String verb) throws StepFailure {
    Tab tab = run.tab();
    tab.awaitScripts();
    Matches matches = new Matches(tab, element, false, Elements.TextMatch.SEEN);
    AtomicReference<Optional<Locator>> found = new AtomicReference<>(Optional.empty());
    var _ =
        matches.await(() -> {
          Optional<Locator> seen = matches.one();
          found.set(seen.isPresent() ? seen : underPointer(element));
          return requireNonNull(found.get()).isPresent();
        });
    Optional<Locator> target = requireNonNull(found.get());
    if (target.isEmpty()) {
      int count = tab.ask(matches::count);
      run.pointAt(matches.locator());
      throw StepFailure.unmet(
          count > 1
              ? Descriptions.ambiguous(written, " to " + verb, count)
              : new Descriptions(run).absent(element, written));
    }
    tab.awaitScripts();
    awaitHydration(run.pointAt(target.get()));
    return target.get();
  }

  /** A row may show its buttons only while the pointer is on it. */
  private Optional<Locator> underPointer(Element element) throws StepFailure {
    Page page = run.tab().page();
    Locator laidOut =
        Elements.inMarkup(page.mainFrame(), element.toBuilder().clearNth().build())
            .filter(new Locator.FilterOptions().setVisible(true));
    Locator one = element.hasNth() ? laidOut.nth(element.getNth() - 1) : laidOut;
    if (one.count() != 1) {
      return Optional.empty();
    }
    for (ElementHandle handle : one.elementHandles()) {
      BoundingBox box = handle.boundingBox();
      if (box != null) {
        page.mouse().move(box.x + box.width / 2, box.y + box.height / 2);
      }
    }
    return Optional.of(one).filter(it -> Elements.visible(it).count() == 1);
  }

  void awaitHydration(Optional<ElementHandle> element) throws StepFailure {
    // An element that no framework will ever own is used once the page is idle.
    var _ =
        element.isEmpty()
            || run.tab()
                .holdsSoon(() -> Objects.equals(element.get().evaluate(Scripts.HYDRATED), true));
    onReady.run();
  }
}
