package dev.postern.controller.policy;

import com.google.common.collect.ImmutableMap;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.types.CelKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Which variables a checked condition reads, and what text it compares them with. */
final class Comparisons {
  enum Operator {
    EQUALS,
    STARTS_WITH,
    ENDS_WITH,
    CONTAINS,
    MATCHES
  }

  /** Membership of a list or a map, and inequality, count as {@link Operator#EQUALS}. */
  record Comparison(String variable, Operator operator, String literal) {}

  /** What an expression, or an element of it, may stand for. */
  private sealed interface Term {}

  private record Variable(String name) implements Term {}

  private record Literal(String text) implements Term {}

  private final CelAbstractSyntaxTree tree;
  private final Set<String> read = new HashSet<>();
  private final List<Comparison> found = new ArrayList<>();

  Comparisons(CelAbstractSyntaxTree tree) {
    this.tree = tree;
    var _ = visit(tree.getExpr(), Map.of());
  }

  Set<String> variables() {
    return Set.copyOf(read);
  }

  List<Comparison> all() {
    return found.stream().distinct().toList();
  }

  /** {@code bound} has the variables of the macros around it, which may hide the policy's own. */
  private List<Term> visit(CelExpr expression, Map<String, List<Term>> bound) {
    return switch (expression.getKind()) {
      case CONSTANT ->
          expression.constant().getKind() == CelConstant.Kind.STRING_VALUE
              ? List.of(new Literal(expression.constant().stringValue()))
              : List.of();
      case IDENT ->
          bound.containsKey(expression.ident().name())
              ? bound.get(expression.ident().name())
              : variable(expression.ident().name());
      case SELECT -> {
        var _ = visit(expression.select().operand(), bound);
        yield List.of();
      }
      case LIST -> visitAll(expression.list().elements().stream(), bound);
      case MAP -> {
        var _ = visitAll(expression.map().entries().stream().map(entry -> entry.value()), bound);
        yield visitAll(expression.map().entries().stream().map(entry -> entry.key()), bound);
      }
      case COMPREHENSION -> {
        CelExpr.CelComprehension loop = expression.comprehension();
        yield visit(
            loop.loopStep(),
            ImmutableMap.<String, List<Term>>builder()
                .putAll(bound)
                .put(loop.iterVar(), visit(loop.iterRange(), bound))
                .put(loop.accuVar(), List.of())
                .buildKeepingLast());
      }
      case CALL -> call(expression, bound);
      case STRUCT, NOT_SET -> List.of();
    };
  }

  private List<Term> visitAll(Stream<CelExpr> expressions, Map<String, List<Term>> bound) {
    return expressions.flatMap(each -> visit(each, bound).stream()).distinct().toList();
  }

  private List<Term> variable(String name) {
    // A leading dot reaches past a macro's variable of the same name.
    String plain = name.replaceFirst("^\\.", "");
    read.add(plain);
    return List.of(new Variable(plain));
  }

  private List<Term> call(CelExpr expression, Map<String, List<Term>> bound) {
    CelExpr.CelCall call = expression.call();
    List<CelExpr> arguments = Stream.concat(call.target().stream(), call.args().stream()).toList();
    List<List<Term>> operands = arguments.stream().map(each -> visit(each, bound)).toList();
    List<Term> left = operands.getFirst();
    List<Term> right = operands.getLast();
    return switch (call.function()) {
      case "_==_", "_!=_", "@in" -> {
        var _ = compare(right, Operator.EQUALS, left);
        yield compare(left, Operator.EQUALS, right);
      }
      case "startsWith" -> compare(left, Operator.STARTS_WITH, right);
      case "endsWith" -> compare(left, Operator.ENDS_WITH, right);
      case "contains" -> compare(left, Operator.CONTAINS, right);
      case "matches" -> compare(left, Operator.MATCHES, right);
      case "_[_]" ->
          is(arguments.getFirst(), CelKind.MAP) ? compare(right, Operator.EQUALS, left) : left;
      case "_?_:_" -> both(operands.get(1), right);
      case "_+_" -> is(expression, CelKind.LIST) ? both(left, right) : joined(left, right);
      case "string", "dyn" -> left;
      default -> List.of();
    };
  }

  /** Returns what the comparison itself stands for, which is no text. */
  private List<Term> compare(List<Term> variables, Operator operator, List<Term> literals) {
    for (Term left : variables) {
      for (Term right : literals) {
        if (left instanceof Variable(String name) && right instanceof Literal(String text)) {
          found.add(new Comparison(name, operator, text));
        }
      }
    }
    return List.of();
  }

  private boolean is(CelExpr expression, CelKind kind) {
    return tree.getType(expression.id()).filter(type -> type.kind() == kind).isPresent();
  }

  private static List<Term> both(List<Term> left, List<Term> right) {
    return Stream.concat(left.stream(), right.stream()).distinct().toList();
  }

  /** A prefix or a suffix before each of several texts. More would multiply without bound. */
  private static List<Term> joined(List<Term> left, List<Term> right) {
    List<Term> joined = new ArrayList<>();
    if (left.size() == 1 || right.size() == 1) {
      for (Term start : left) {
        for (Term end : right) {
          if (start instanceof Literal(String head) && end instanceof Literal(String tail)) {
            joined.add(new Literal(head + tail));
          }
        }
      }
    }
    return joined;
  }
}
