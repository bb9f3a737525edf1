package dev.postern.agent.browser;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.postern.proto.Auth;
import dev.postern.proto.OptionsProto;
import dev.postern.proto.Step;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The application as steps see it: its address, the variables they may read and its secrets. */
public final class Site {
  private static final Pattern VARIABLE = Pattern.compile("\\$(\\$?)\\{([A-Za-z_]\\w*)}");
  private static final Pattern HAS_SCHEME = Pattern.compile("(?s)[A-Za-z][A-Za-z0-9+.-]*:.*");

  /**
   * Names are reshaped into file names, after which masking would not know a secret. The last two
   * are read later.
   */
  private static final Set<String> LITERAL =
      Set.of("screenshot", "image", "file", "files", "tab", "user", "command", "verify");

  private final int port;
  private final String origin;
  private final boolean allowOtherOrigins;
  private final Map<String, String> variables;
  private final List<String> known;
  private final SeenSecrets seen;
  private final List<String> cover;

  public Site(
      HostAndPort address,
      boolean allowOtherOrigins,
      Map<String, String> variables,
      List<String> known,
      SeenSecrets seen,
      List<String> cover) {
    this.port = address.getPort();
    this.origin = originOf("http://" + address);
    this.allowOtherOrigins = allowOtherOrigins;
    this.variables = variables;
    this.known = known;
    this.seen = seen;
    this.cover = cover;
  }

  String origin() {
    return origin;
  }

  int port() {
    return port;
  }

  /** As a browser writes it. */
  static String originOf(String url) {
    return Ascii.toLowerCase(url)
        .replaceFirst("(?s)^(\\w+://)(?:[^/?#\\\\]*@)?([^/?#\\\\]*).*", "$1$2")
        .replaceFirst("^(http://.*):80$|^(https://.*):443$", "$1$2");
  }

  List<String> secrets() {
    return Stream.concat(known.stream(), seen.all().stream()).toList();
  }

  SeenSecrets seen() {
    return seen;
  }

  /** The policy's selectors for what screenshots must not show. */
  List<String> cover() {
    return cover;
  }

  /** The URL that a step may go to for this path or URL. */
  String url(String target) throws StepFailure {
    String url = absolute(target);
    if (!isOwn(url) && !url.matches("(?is)https?://.+")) {
      throw StepFailure.unverified("Steps can open only http and https addresses.");
    }
    if (!isOwn(url) && !allowOtherOrigins) {
      throw StepFailure.unverified(
          "The runner's profile does not let steps leave the application's origin; use a path, such as /.");
    }
    return url;
  }

  String absolute(String target) {
    return HAS_SCHEME.matcher(target).matches()
        ? target
        : origin + (target.startsWith("/") ? "" : "/") + target;
  }

  /** Without the origin when it is the application's, whose port changes from run to run. */
  String show(String url) {
    return isOwn(url) ? url.substring(origin.length()) : url;
  }

  private boolean isOwn(String url) {
    return url.equals(origin) || url.startsWith(origin + "/");
  }

  /**
   * Replaces ${NAME} in a step's texts, from what earlier steps saved or else from the job.
   * $${NAME} stands for itself.
   */
  Step expand(Step step, Map<String, String> saved) throws StepFailure {
    return (Step) expandAll(step, saved);
  }

  Auth expand(Auth auth) throws StepFailure {
    return (Auth) expandAll(auth, Map.of());
  }

  private Message expandAll(Message message, Map<String, String> saved) throws StepFailure {
    Message.Builder expanded = message.toBuilder();
    for (Map.Entry<FieldDescriptor, Object> entry : message.getAllFields().entrySet()) {
      FieldDescriptor field = entry.getKey();
      if (LITERAL.contains(field.getName())) {
        continue;
      }
      if (entry.getValue() instanceof List<?> items) {
        expanded.clearField(field);
        for (Object item : items) {
          expanded.addRepeatedField(field, expandValue(item, saved));
        }
      } else if (field.getOptions().getExtension(OptionsProto.jsonText)) {
        // A reference can stand only inside a string, where a quote in the value must not end it.
        expanded.setField(
            field,
            expandText(
                (String) entry.getValue(),
                saved,
                value -> Scripts.literal(value).replaceAll("^\"|\"$", "")));
      } else {
        expanded.setField(field, expandValue(entry.getValue(), saved));
      }
    }
    return expanded.build();
  }

  private Object expandValue(Object value, Map<String, String> saved) throws StepFailure {
    return switch (value) {
      case String text -> expandText(text, saved, plain -> plain);
      case Message inner -> expandAll(inner, saved);
      default -> value;
    };
  }

  private String expandText(String text, Map<String, String> saved, UnaryOperator<String> escape)
      throws StepFailure {
    Matcher reference = VARIABLE.matcher(text);
    StringBuilder expanded = new StringBuilder();
    while (reference.find()) {
      String value =
          reference.group(1).isEmpty()
              ? saved.containsKey(reference.group(2))
                  ? saved.get(reference.group(2))
                  : variables.get(reference.group(2))
              : reference.group().substring(1);
      if (value == null) {
        throw StepFailure.unverified("The job has no variable " + reference.group(2) + ".");
      }
      reference.appendReplacement(expanded, Matcher.quoteReplacement(escape.apply(value)));
    }
    return reference.appendTail(expanded).toString();
  }

  String excerpt(String text) {
    return Excerpts.of(text, secrets());
  }
}
