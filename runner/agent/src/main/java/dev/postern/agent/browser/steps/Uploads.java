package dev.postern.agent.browser.steps;

import com.google.common.base.Splitter;
import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.FileChooser;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.FilePayload;
import dev.postern.agent.browser.access.StepFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gives a file input the files that its chooser would let a person pick. */
final class Uploads {
  private Uploads() {}

  static Optional<ElementHandle> inputOf(ElementHandle element) {
    return Optional.ofNullable(ControlScript.FIELD.handle(element, "fileInput").asElement());
  }

  /** Clicks the target, and returns the input whose chooser that opens. */
  static Target openChooser(Target target) throws StepFailure {
    Page page = target.tab().page();
    List<FileChooser> opened = new ArrayList<>();
    Consumer<FileChooser> listener = opened::add;
    page.onFileChooser(listener);
    try {
      Pointer.click(target);
      if (!target.tab().holds(() -> !opened.isEmpty())) {
        throw target.refusal("it was clicked, and none opened");
      }
    } finally {
      page.offFileChooser(listener);
    }
    return target.part(() -> Optional.of(opened.getFirst().element()));
  }

  static void give(Target input, FilePayload[] files) throws StepFailure {
    Target.Ready ready = input.await(element -> ControlScript.FIELD.run(element, "files"));
    String accept = ready.facts().text("accept");
    if (files.length > 1 && !ready.facts().is("multiple")) {
      throw input.refusal("it takes only one file");
    }
    if (!Stream.of(files).allMatch(file -> accepts(accept, file))) {
      throw input.refusal("it accepts only " + input.tab().app().excerpt(accept));
    }
    var untimed = new ElementHandle.SetInputFilesOptions().setTimeout(0);
    input.tab().run(() -> ready.element().setInputFiles(files, untimed));
  }

  /** As a browser does, it ignores what is neither an ending nor a media type. */
  private static boolean accepts(String accept, FilePayload file) {
    List<String> kinds =
        Splitter.on(',')
            .trimResults()
            .splitToStream(accept.toLowerCase(Locale.ROOT))
            .filter(kind -> kind.matches("\\..+|.+/.+"))
            .toList();
    // A browser knows more endings than Java does, so a type that is unknown here may be any.
    boolean unknown = file.mimeType.equals("application/octet-stream");
    return kinds.isEmpty()
        || kinds.stream()
            .anyMatch(kind ->
                kind.startsWith(".")
                    ? file.name.toLowerCase(Locale.ROOT).endsWith(kind)
                    : unknown || isOfType(file.mimeType, kind));
  }

  private static boolean isOfType(String type, String kind) {
    List<String> parts = Splitter.on('/').splitToList(kind);
    // One format may go by several names, such as text/xml and application/xml.
    String format = parts.getLast().replaceFirst("^x-|-compressed$", "").replace("jpg", "jpeg");
    return format.equals("*")
        ? kind.startsWith("*") || type.startsWith(parts.getFirst() + "/")
        : type.matches(".*/(x-)?" + Pattern.quote(format.replace("-compressed", "")));
  }
}
