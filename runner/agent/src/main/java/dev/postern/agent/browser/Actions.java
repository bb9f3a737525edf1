package dev.postern.agent.browser;

import static java.util.Objects.requireNonNull;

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
  private final Targets targets;

  Actions(Visit visit, Site site) {
    this.visit = visit;
    this.site = site;
    targets = new Targets(visit, site);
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
      targets.awaitHydration(
          visit.tab().ask(() -> tab.page().locator("body").elementHandles().stream().findFirst()));
      tab.ask(() -> {
        tab.page().keyboard().press(press.getKey());
        return true;
      });
      tab.rest();
    }
  }

  void select(Select select, Select written) throws StepFailure {
    List<String> wanted = select.hasValue() ? List.of(select.getValue()) : select.getValuesList();
    Locator list = targets.find(select.getElement(), written.getElement(), "choose from");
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
      targets.awaitHydration(tab.ask(() -> all.elementHandles().stream().findFirst()));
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
    Locator to = targets.find(drag.getTo(), written.getTo(), "drop on");
    // In steps, since many libraries begin a drag only once the pointer has moved a little.
    act(
        drag.getFrom(),
        written.getFrom(),
        "drag",
        from -> from.dragTo(to, new Locator.DragToOptions().setSteps(10)));
  }

  void act(Element element, Element written, String verb, Consumer<Locator> action)
      throws StepFailure {
    perform(targets.find(element, written, verb), written, verb, action);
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
    visit.tab().rest();
  }
}
