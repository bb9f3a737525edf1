package dev.postern.agent.browser.steps;

import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.JSHandle;
import dev.postern.agent.browser.access.StepFailure;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Chooses from a select element, or from a list that the page draws itself. */
record OptionChooser(Target target) {
  private static final String CALL = "(list, [operation, argument]) => list[operation](argument)";

  void choose(List<String> wanted) throws StepFailure {
    Target.Probe aim = Pointer.aim(Pointer.Purpose.FIELD);
    Target.Ready control =
        target.await(element -> {
          ControlScript.Facts kind = ControlScript.OPTIONS.run(element, "kind");
          ControlScript.Facts spot = kind.is("native") ? aim.of(element) : kind;
          return kind.is("native") && spot.isClear()
              ? ControlScript.OPTIONS.run(element, "choose", wanted)
              : spot;
        });
    if (control.facts().has("native")) {
      chooseDrawn(control.element(), wanted);
    }
  }

  private void chooseDrawn(ElementHandle control, List<String> wanted) throws StepFailure {
    JSHandle list = target.tab().ask(() -> ControlScript.OPTIONS.handle(control, "drawnList"));
    // An open list may hide its control from the step's words, or change its name.
    Target opener = target.part(() -> control.isVisible() ? Optional.of(control) : target.lookUp());
    for (String text : wanted) {
      if (!ask(list, "state", "").is("open")) {
        Pointer.click(opener);
        target.tab().rest();
      }
      Target option = option(list, text);
      if (target.tab().ask(option::lookUp).isEmpty() && ask(list, "state", "").is("searchable")) {
        new FieldFiller(opener).fill(text);
      }
      if (!target.tab().holds(() -> isOffered(list, option))) {
        List<String> offered = ask(list, "state", "").texts("offered");
        throw target.refusal(
            new ControlScript.Facts(
                Map.of(
                    "obstacle",
                    offered.isEmpty() ? "it has no options" : "it offers",
                    "offered",
                    offered)));
      }
      if (!ask(list, "isChosen", text).is("chosen")) {
        Pointer.click(option);
        target.tab().rest();
      }
    }
    ControlScript.Facts after = target.askAfter(() -> ask(list, "state", ""));
    if (after.is("many") && after.is("open")) {
      for (String text : ask(list, "surplus", wanted).texts("offered")) {
        Pointer.click(option(list, text));
        target.tab().rest();
      }
      if (after.is("popup") && ask(list, "state", "").is("open")) {
        new Keys(target.tab()).press("Escape");
      }
    }
  }

  private static boolean isOffered(JSHandle list, Target option) throws StepFailure {
    if (option.lookUp().isPresent()) {
      return true;
    }
    var _ = list.evaluate(CALL, List.of("scrollOn", ""));
    return false;
  }

  private Target option(JSHandle list, String text) {
    return target.part(
        () -> Optional.ofNullable(list.evaluateHandle(CALL, List.of("option", text)).asElement()));
  }

  private ControlScript.Facts ask(JSHandle list, String operation, Object argument)
      throws StepFailure {
    return target
        .tab()
        .ask(() -> ControlScript.Facts.of(list.evaluate(CALL, List.of(operation, argument))));
  }
}
