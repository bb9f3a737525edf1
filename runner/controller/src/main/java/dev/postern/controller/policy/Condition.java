package dev.postern.controller.policy;

import com.google.common.base.Suppliers;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelBuilder;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelValidationException;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.SimpleType;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.postern.support.InvalidInputException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A rule's "when": CEL that is type-checked when the policy is read. */
public final class Condition {
  private record Variable(String name, CelType type, Function<Subject, Object> value) {}

  private static final List<Variable> VARIABLES =
      List.of(
          new Variable("artifact.kind", SimpleType.STRING, Subject::kind),
          new Variable("artifact.name", SimpleType.STRING, Subject::name),
          new Variable("artifact.size", SimpleType.INT, Subject::size),
          new Variable("artifact.mediaType", SimpleType.STRING, Subject::mediaType),
          new Variable("artifact.detected", ListType.create(SimpleType.STRING), Subject::detected),
          new Variable(
              "job.repository", SimpleType.STRING, subject -> subject.job().getRepository()),
          new Variable("job.ref", SimpleType.STRING, subject -> subject.job().getRef()),
          new Variable("job.kind", SimpleType.STRING, Subject::jobKind),
          new Variable("job.profile", SimpleType.STRING, subject -> subject.job().getProfile()),
          new Variable("destination", SimpleType.STRING, Subject::destination));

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

  /** Empty for "true", so that the presets that need no more do not pay for starting CEL. */
  private final Optional<CelRuntime.Program> program;

  private Condition(String text, Optional<CelRuntime.Program> program) {
    this.text = text;
    this.program = program;
  }

  static Condition compile(String text) {
    if (text.equals("true")) {
      return new Condition(text, Optional.empty());
    }
    try {
      return new Condition(
          text, Optional.of(CEL.get().createProgram(CEL.get().compile(text).getAst())));
    } catch (CelValidationException e) {
      var issue = e.getErrors().getFirst();
      String known =
          issue.getMessage().contains("undeclared reference")
              ? "; a rule can read "
                  + VARIABLES.stream().map(Variable::name).collect(Collectors.joining(", "))
              : "";
      throw new InvalidInputException(
          "is not a valid condition at column "
              + (issue.getSourceLocation().getColumn() + 1)
              + ": "
              + issue.getMessage().replace(" (in container '')", "")
              + known);
    } catch (CelEvaluationException e) {
      throw new InvalidInputException("is not a valid condition: " + e.getMessage());
    }
  }

  boolean test(Subject subject) throws CelEvaluationException {
    if (program.isEmpty()) {
      return true;
    }
    Map<String, Object> values =
        VARIABLES.stream()
            .collect(Collectors.toMap(Variable::name, variable -> variable.value().apply(subject)));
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
