package dev.postern.controller.policy;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelBuilder;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelValidationException;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.SimpleType;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.postern.controller.policy.Comparisons.Comparison;
import dev.postern.controller.policy.Comparisons.Operator;
import dev.postern.document.InvalidInputException;
import dev.postern.support.job.Sources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** A rule's "when": CEL that is type-checked when the policy is read. */
public final class Condition {
  static final String KIND = "artifact.kind";
  static final String MEDIA_TYPE = "artifact.mediaType";
  private static final String SIZE = "artifact.size";
  static final String DETECTED = "artifact.detected";
  static final String REPOSITORY = "job.repository";
  static final String REF = "job.ref";
  static final String JOB_KIND = "job.kind";
  static final String DESTINATION = "destination";

  /** Conditions that need no evaluation, so that the preset open does not pay for starting CEL. */
  private static final Map<String, Set<String>> ALWAYS_TRUE =
      Map.of("true", Set.of(), "destination in ['gateway', 'model', 'git']", Set.of(DESTINATION));

  private record Variable(String name, CelType type, Function<PolicyInput, Object> value) {}

  private static final List<Variable> VARIABLES =
      List.of(
          new Variable(KIND, SimpleType.STRING, PolicyInput::kind),
          new Variable("artifact.name", SimpleType.STRING, PolicyInput::name),
          new Variable(SIZE, SimpleType.INT, PolicyInput::size),
          new Variable(MEDIA_TYPE, SimpleType.STRING, PolicyInput::mediaType),
          new Variable(DETECTED, ListType.create(SimpleType.STRING), PolicyInput::detected),
          new Variable(REPOSITORY, SimpleType.STRING, input -> input.job().getRepository()),
          new Variable(REF, SimpleType.STRING, input -> Sources.refName(input.job().getRef())),
          new Variable(JOB_KIND, SimpleType.STRING, PolicyInput::jobKind),
          new Variable("job.profile", SimpleType.STRING, input -> input.job().getProfile()),
          new Variable(DESTINATION, SimpleType.STRING, PolicyInput::destination));

  private static final Supplier<Cel> CEL =
      Suppliers.memoize(() -> {
        CelBuilder builder =
            CelFactory.plannerCelBuilder()
                .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
                .setResultType(SimpleType.BOOL);
        VARIABLES.forEach(variable -> builder.addVar(variable.name(), variable.type()));
        return builder.build();
      });

  private final String text;

  /** Empty if it is always true. */
  private final Optional<CelRuntime.Program> program;

  private final Set<String> variables;
  private final List<Comparison> comparisons;
  private final RepositoryNames repositories;

  private Condition(
      String text,
      Optional<CelRuntime.Program> program,
      Set<String> variables,
      List<Comparison> comparisons) {
    this.text = text;
    this.program = program;
    this.variables = variables;
    this.comparisons = comparisons;
    repositories = new RepositoryNames(comparisons);
  }

  /** {@code detectors} are the names that artifact.detected can hold. */
  static Condition compile(String text, List<String> detectors) {
    Set<String> trivial = ALWAYS_TRUE.get(text);
    if (trivial != null) {
      return new Condition(text, Optional.empty(), trivial, List.of());
    }
    try {
      CelAbstractSyntaxTree tree = CEL.get().compile(text).getAst();
      Comparisons found = new Comparisons(tree);
      found.all().forEach(comparison -> LiteralChecks.check(comparison, detectors));
      return new Condition(
          text, Optional.of(CEL.get().createProgram(tree)), found.variables(), found.all());
    } catch (CelValidationException e) {
      var issue = e.getErrors().getFirst();
      String message = issue.getMessage().replace(" (in container '')", "");
      if (message.contains("undeclared reference")) {
        message +=
            "; a rule can read " + String.join(", ", Lists.transform(VARIABLES, Variable::name));
      }
      int column = issue.getSourceLocation().getColumn() + 1;
      throw new InvalidInputException(
          "is not a valid condition at column " + column + ": " + message);
    } catch (CelEvaluationException e) {
      throw new InvalidInputException("is not a valid condition: " + e.getMessage());
    }
  }

  boolean isAlwaysTrue() {
    return program.isEmpty();
  }

  boolean asksDestination() {
    return variables.contains(DESTINATION);
  }

  /** True if it asks about the destination, and names more than the gateway. */
  boolean mayLeaveGateway() {
    return asksDestination()
        && !comparisons.stream()
            .filter(each -> each.variable().equals(DESTINATION))
            .toList()
            .equals(List.of(new Comparison(DESTINATION, Operator.EQUALS, PolicyInput.GATEWAY)));
  }

  boolean namesExcerpt() {
    return comparisons.contains(new Comparison(KIND, Operator.EQUALS, PolicyInput.EXCERPT));
  }

  boolean test(PolicyInput input) throws CelEvaluationException {
    if (program.isEmpty()) {
      return true;
    }
    Map<String, Object> values = new HashMap<>();
    VARIABLES.forEach(variable -> values.put(variable.name(), variable.value().apply(input)));
    values.put(REPOSITORY, repositories.of(input.job().getRepository()));
    if (!input.hasContent()) {
      // CEL gives true or false without a variable only if that could not change the answer.
      values.keySet().removeAll(List.of(SIZE, DETECTED));
    }
    if (program.get().eval(values) instanceof Boolean answer) {
      return answer;
    }
    throw new CelEvaluationException("the condition gave neither true nor false");
  }

  @Override
  public String toString() {
    return text;
  }
}
