package dev.postern.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Repo;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a branch does to a page that has the panel. It is also the label: the kind of change that
 * must be reported, or none.
 */
enum SeededEdit {
  OTHER_FILE("", "", ""),
  BLANK_LINES("", "", ""),
  WRAPPER("", "<ul>(.*?)</ul>", "<div><ul>$1</ul></div>"),
  DATA_ATTRIBUTE("", "<li>Assam", "<li data-test=\"assam\">Assam"),
  ATTRIBUTE_ORDER("", "(href=\"https://docs.example/hours\") (title=\"Hours\")", "$2 $1"),
  ENTITY("", "<li>Assam", "<li>&#65;ssam"),
  SPLIT_TEXT("", "Green tea of the week", "Green tea <span>of the week</span>"),
  SAME_COLOUR("", "#146c37", "rgb(20, 108, 55)"),
  HIDDEN_ELEMENT("", "<p>Thank you", "<p hidden>Soon</p><p>Thank you"),

  WORD("content", "Sencha", "Matcha"),
  DIGIT("content", "4\\.50", "4.80"),
  HOURS("content", "09:00", "10:00"),
  BESIDE_A_CLOCK("content", "Updated", "Checked"),
  REMOVED_ITEM("content", "<li>Assam</li>", ""),
  LINK_TARGET("content", "docs.example/hours", "docs.example/times"),
  LABEL("content", "aria-label=\"Teas\"", "aria-label=\"Drinks\""),
  BEHAVIOUR("content", "", ""),
  SHADE("look", "#146c37", "#1a8044"),
  BESIDE_A_RANDOM_VALUE("look", "<i>today</i>", "<u>today</u>"),
  SPACING("look", "<p>Thank you", "<br/><br/><p>Thank you"),
  LOGGED_ERROR("error", "", "");

  final String kind;
  private final String pattern;
  private final String replacement;

  SeededEdit(String kind, String pattern, String replacement) {
    this.kind = kind;
    this.pattern = pattern;
    this.replacement = replacement;
  }

  static List<SeededEdit> thatChange(boolean wanted) {
    return Stream.of(values()).filter(edit -> edit.kind.isEmpty() != wanted).toList();
  }

  void apply(Stack stack, Repo app) throws IOException {
    Markup markup = Markup.of(stack);
    String page = Files.readString(app.path().resolve(markup.file()));
    switch (this) {
      case OTHER_FILE -> app.write("NOTES.md", "Nothing that a visitor sees.");
      case BLANK_LINES -> app.write(markup.file(), page + "\n\n");
      case BEHAVIOUR -> SeededFault.LOGIC_BUG.inject(stack, app.path());
      case LOGGED_ERROR ->
          app.write(markup.file(), page.replace("Thank you", "Thank you" + markup.loggedError()));
      default -> {
        assertThat(page).containsPattern(pattern);
        app.write(markup.file(), page.replaceFirst(pattern, replacement));
      }
    }
  }
}
