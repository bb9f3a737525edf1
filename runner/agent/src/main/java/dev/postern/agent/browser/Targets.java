package dev.postern.agent.browser;

import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.Locator;
import dev.postern.proto.Element;
import java.util.Objects;
import java.util.Optional;

/** Finds the element that an input is meant for. */
final class Targets {
  private final Visit visit;
  private final Site site;

  Targets(Visit visit, Site site) {
    this.visit = visit;
    this.site = site;
  }

  /** The one visible match, once it listens. */
  Locator find(Element element, Element written, String verb) throws StepFailure {
    Locator target = Elements.visible(Elements.locate(visit.tab().page(), element));
    if (!visit.tab().holds(() -> target.count() == 1)) {
      int matches = visit.tab().ask(target::count);
      visit.pointAt(target);
      throw matches > 1
          ? StepFailure.unmet(
              "Expected one element with "
                  + Elements.describe(written)
                  + " to "
                  + verb
                  + ", but "
                  + matches
                  + " match. Name it more exactly.")
          : new Expectations(visit, site).absent(element, written);
    }
    awaitHydration(visit.pointAt(target));
    return target;
  }

  void awaitHydration(Optional<ElementHandle> element) throws StepFailure {
    // An element that no framework will ever own is used once the page is idle.
    var _ =
        element.isEmpty()
            || visit
                .tab()
                .holds(() -> Objects.equals(element.get().evaluate(Scripts.HYDRATED), true));
  }
}
