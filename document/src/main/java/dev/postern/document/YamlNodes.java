package dev.postern.document;

import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Parses one YAML text. Anchors are expanded, under limits, since a branch writes the text. */
final class YamlNodes {
  private static final int MAX_VALUES = 200_000;
  private static final long MAX_CHARACTERS = 4 << 20;
  private static final LoadSettings SETTINGS =
      LoadSettings.builder().setSchema(new CoreSchema()).setMaxAliasesForCollections(1000).build();

  private final String name;
  private final String text;
  private final ConfusableCharacters confusables;
  private int values;
  private long characters;

  YamlNodes(String name, String text) {
    this.name = name;
    this.text = text;
    confusables = new ConfusableCharacters(name, text);
  }

  Node parse() {
    try {
      refuseDeepNesting();
      return new Compose(SETTINGS)
          .composeString(text)
          .map(root -> convert(root, 0))
          .orElse(new Node.Empty(1));
    } catch (MarkedYamlEngineException e) {
      // The library's own message quotes the line, which may hold a secret.
      String context =
          e.getContextMark()
              .map(mark -> " (" + e.getContext() + " from line " + (mark.getLine() + 1) + ")")
              .orElse("");
      int line = line(e.getProblemMark());
      String error = e.getProblem() + context;
      throw e.getProblemMark()
          .flatMap(mark -> confusables.cause(mark.getIndex(), "line " + line + ": " + error))
          .orElseGet(() -> Document.problem(name, line, "not valid YAML: " + error));
    } catch (ReaderException e) {
      throw confusables.forbidden(e.getCodePoint());
    } catch (YamlEngineException e) {
      throw new InvalidInputException(name + ": not valid YAML: " + e.getMessage());
    }
  }

  /** The composer recurses, so depth is measured first, on the flat stream of events. */
  private void refuseDeepNesting() {
    int depth = 0;
    for (var event : new Parse(SETTINGS).parseString(text)) {
      switch (event.getEventId()) {
        case MappingStart, SequenceStart -> checkDepth(++depth, line(event.getStartMark()));
        case MappingEnd, SequenceEnd -> depth--;
        default -> {}
      }
    }
  }

  private void checkDepth(int depth, int line) {
    if (depth > Document.MAX_DEPTH) {
      throw Document.problem(name, line, "nested more than " + Document.MAX_DEPTH + " levels deep");
    }
  }

  private Node convert(org.snakeyaml.engine.v2.nodes.Node node, int depth) {
    int line = line(node.getStartMark());
    checkDepth(depth, line);
    characters += node instanceof ScalarNode scalar ? scalar.getValue().length() : 0;
    if (++values > MAX_VALUES || characters > MAX_CHARACTERS) {
      throw Document.problem(name, line, "expands to more than 200,000 values or 4 MiB of text");
    }
    if (node instanceof ScalarNode scalar) {
      confusables.check(scalar, false);
    }
    return switch (node) {
      case MappingNode mapping ->
          new Node.Mapping(
              line, mapping.getValue().stream().map(pair -> entry(pair, depth)).toList());
      case SequenceNode sequence ->
          new Node.Sequence(
              line, sequence.getValue().stream().map(item -> convert(item, depth + 1)).toList());
      case ScalarNode scalar when !scalar.getTag().equals(Tag.NULL) ->
          new Node.Scalar(line, scalar.getValue(), !scalar.getTag().equals(Tag.STR));
      default -> new Node.Empty(line);
    };
  }

  private Node.Entry entry(NodeTuple pair, int depth) {
    int line = line(pair.getKeyNode().getStartMark());
    if (!(pair.getKeyNode() instanceof ScalarNode key)) {
      throw Document.problem(
          name, line, "a key must be plain text; quote a value that holds { or [");
    }
    confusables.check(key, true);
    characters += key.getValue().length();
    // The library gives a value such as ${NAME} a tag of its own.
    Tag given = pair.getValueNode().getTag();
    String tag = given.equals(Tag.ENV_TAG) ? "" : given.getValue();
    return new Node.Entry(
        key.getValue(),
        line,
        convert(pair.getValueNode(), depth + 1),
        tag.startsWith("!") ? tag : "");
  }

  private static int line(Optional<Mark> mark) {
    return mark.map(position -> position.getLine() + 1).orElse(1);
  }
}
