package dev.postern.agent.browser.access;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.proto.Auth;
import dev.postern.proto.OptionsProto;
import dev.postern.proto.Step;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What ${NAME} may read in a step or a login.
 *
 * @param remedy follows the refusal of a name. It is the same for every name, so that it does not
 *     tell which secrets exist.
 */
public record Variables(Map<String, String> values, String remedy) {
  private static final Pattern VARIABLE = Pattern.compile("\\$(\\$?)\\{([A-Za-z_]\\w*)}");

  /**
   * Names are reshaped into file names, after which masking would not know a secret. The last two
   * are read later.
   */
  private static final Set<String> LITERAL =
      Set.of("screenshot", "image", "file", "files", "tab", "user", "command", "verify");

  /**
   * Replaces ${NAME} in a message's texts, from what earlier steps saved or else from here.
   * $${NAME} stands for itself, and a value is never expanded in its turn.
   */
  public Step expand(Step step, Map<String, String> saved) throws StepFailure {
    return (Step) expandMessage(step, saved);
  }

  public Auth expand(Auth auth) throws StepFailure {
    return (Auth) expandMessage(auth, Map.of());
  }

  private Message expandMessage(Message message, Map<String, String> saved) throws StepFailure {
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
      case Message inner -> expandMessage(inner, saved);
      default -> value;
    };
  }

  private String expandText(String text, Map<String, String> saved, UnaryOperator<String> escape)
      throws StepFailure {
    Matcher reference = VARIABLE.matcher(text);
    StringBuilder expanded = new StringBuilder();
    while (reference.find()) {
      String name = reference.group(2);
      String value =
          reference.group(1).isEmpty()
              ? saved.containsKey(name) ? saved.get(name) : values.get(name)
              : reference.group().substring(1);
      if (value == null) {
        throw StepFailure.refused(("The job has no variable " + name + ". " + remedy).strip());
      }
      reference.appendReplacement(expanded, Matcher.quoteReplacement(escape.apply(value)));
    }
    return reference.appendTail(expanded).toString();
  }

  /** The generated form would print the values. */
  @Override
  public String toString() {
    return "Variables" + values.keySet();
  }
}
