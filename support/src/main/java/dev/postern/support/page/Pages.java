package dev.postern.support.page;

import com.google.protobuf.Timestamp;
import dev.postern.document.Times;
import dev.postern.support.Colours;
import dev.postern.support.storage.TextFiles;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.WriterOutput;
import java.io.StringWriter;
import java.io.Writer;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Renders the pages' templates, and makes text that a branch wrote safe to show. */
public final class Pages {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final Pattern CONTROL =
      Pattern.compile("[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069&&[^\\n\\t]]");

  private Pages() {}

  public static String stylesheet() {
    return TextFiles.resource(Pages.class, "postern.css");
  }

  /** Templates are compiled at build time, and escape all that they show. */
  public static void render(String template, Map<String, Object> parameters, Writer out) {
    TemplateEngine.createPrecompiled(ContentType.Html)
        .render(template, parameters, new WriterOutput(out));
  }

  public static String render(String template, Map<String, Object> parameters) {
    StringWriter page = new StringWriter();
    render(template, parameters, page);
    return page.toString();
  }

  public static String time(Timestamp time) {
    return TIME.format(Times.toInstant(time));
  }

  /** Without escape sequences or control characters, so that it cannot repaint a terminal. */
  public static String plain(String text) {
    return CONTROL.matcher(Colours.removeFrom(text.replaceAll("\r\n?", "\n"))).replaceAll("");
  }
}
