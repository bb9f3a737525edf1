package dev.postern.agent.browser;

import static java.util.Objects.requireNonNull;

import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.TimeoutError;
import com.microsoft.playwright.options.FilePayload;
import com.microsoft.playwright.options.MouseButton;
import dev.postern.proto.Click;
import dev.postern.proto.Drag;
import dev.postern.proto.Element;
import dev.postern.proto.Press;
import dev.postern.proto.Select;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Input to a page. Each {@code written} is the step before its variables were filled in, which is
 * how findings name it.
 */
final class Actions {
  private static final String OPTIONS =
      "select => [...(select.control ?? select).options ?? []].map(option => [option.value, option.label])";

  private final Visit visit;
  private final Site site;

  Actions(Visit visit, Site site) {
    this.visit = visit;
    this.site = site;
  }

  void click(Click click, Click written) throws StepFailure {
    act(
        click.getElement(),
        written.getElement(),
        "click",
        element ->
            element.click(
                new Locator.ClickOptions()
                    .setClickCount(Math.max(1, click.getTimes()))
                    .setButton(click.getRight() ? MouseButton.RIGHT : MouseButton.LEFT)));
  }

  void fill(Element element, Element written, String value) throws StepFailure {
    act(
        element,
        written,
        "fill",
        field -> {
          if (Objects.equals(
              field.evaluate("field => (field.control ?? field).type"), "password")) {
            site.seen().password(value);
          }
          field.fill(value);
        });
  }

  void press(Press press, Press written) throws StepFailure {
    if (press.hasElement()) {
      act(
          press.getElement(),
          written.getElement(),
          "press a key in",
          element -> element.press(press.getKey()));
    } else {
      Tab tab = visit.tab();
      awaitHydration(
          visit.tab().ask(() -> tab.page().locator("body").elementHandles().stream().findFirst()));
      tab.ask(() -> {
        tab.page().keyboard().press(press.getKey());
        return true;
      });
      tab.settle();
    }
  }

  void select(Select select, Select written) throws StepFailure {
    List<String> wanted = select.hasValue() ? List.of(select.getValue()) : select.getValuesList();
    Locator list = find(select.getElement(), written.getElement(), "choose from");
    Tab.Question<List<List<?>>> options =
        () ->
            ((List<?>) requireNonNull(list.evaluate(OPTIONS)))
                .stream().<List<?>>map(pair -> (List<?>) pair).toList();
    if (!visit
        .tab()
        .holds(() -> options.ask().stream().flatMap(List::stream).toList().containsAll(wanted))) {
      List<String> labels =
          visit.tab().ask(options).stream().map(pair -> "\"" + pair.getLast() + "\"").toList();
      throw StepFailure.unmet(
          "Expected to choose \""
              + (written.getValue() + String.join("\", \"", written.getValuesList()))
              + "\", but the element with "
              + Elements.describe(written.getElement())
              + (labels.isEmpty()
                  ? " has no options. Click those of a list that is no select element."
                  : " offers " + site.excerpt(String.join(", ", labels)) + "."));
    }
    perform(
        list,
        written.getElement(),
        "choose from",
        element -> element.selectOption(wanted.toArray(String[]::new)));
  }

  void upload(Element element, Element written, FilePayload[] files) throws StepFailure {
    Tab tab = visit.tab();
    Locator all = Elements.locate(tab.page(), element);
    // A file input is often hidden behind a button that looks better.
    if (tab.holds(() -> all.count() > 0)
        && tab.ask(() ->
            Objects.equals(
                all.evaluateAll("all => all.length === 1 && (all[0].control ?? all[0]).type"),
                "file"))) {
      visit.pointAt(all);
      awaitHydration(tab.ask(() -> all.elementHandles().stream().findFirst()));
      perform(all, written, "give files to", input -> input.setInputFiles(files));
    } else {
      act(
          element,
          written,
          "open a file chooser with",
          button -> tab.page().waitForFileChooser(button::click).setFiles(files));
    }
  }

  void drag(Drag drag, Drag written) throws StepFailure {
    Locator to = find(drag.getTo(), written.getTo(), "drop on");
    // In steps, since many libraries begin a drag only once the pointer has moved a little.
    act(
        drag.getFrom(),
        written.getFrom(),
        "drag",
        from -> from.dragTo(to, new Locator.DragToOptions().setSteps(10)));
  }

  void act(Element element, Element written, String verb, Consumer<Locator> action)
      throws StepFailure {
    perform(find(element, written, verb), written, verb, action);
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

  private void awaitHydration(Optional<ElementHandle> element) throws StepFailure {
    // An element that no framework will ever own is used once the page is idle.
    var _ =
        element.isEmpty()
            || visit
                .tab()
                .holds(() -> Objects.equals(element.get().evaluate(Scripts.HYDRATED), true));
  }

  private void perform(Locator target, Element written, String verb, Consumer<Locator> action)
      throws StepFailure {
    try {
      action.accept(target);
    } catch (TimeoutError e) {
      // The click itself is over once Playwright only waits for the page that it led to.
      if (!String.valueOf(e.getMessage()).contains("waiting for scheduled navigations")) {
        visit.tab().requireSound();
        throw StepFailure.unmet(
            "Could not "
                + verb
                + " the element with "
                + Elements.describe(written)
                + (String.valueOf(e.getMessage()).contains("Call log")
                    ? ": it stayed disabled, read-only, covered or moving."
                    : ": nothing came of it."));
      }
    } catch (PlaywrightException e) {
      // A popup's button may close it.
      if (!visit.tab().page().isClosed()) {
        throw e;
      }
    }
    visit.tab().settle();
  }
}
