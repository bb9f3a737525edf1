package dev.postern.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import dev.postern.cli.approvals.ApprovalsCommand;
import dev.postern.cli.audit.AuditCommand;
import dev.postern.cli.context.ExitCode;
import dev.postern.cli.doctor.DoctorCommand;
import dev.postern.cli.jobs.JobsCommand;
import dev.postern.cli.mcp.McpCommand;
import dev.postern.cli.policy.PolicyCommand;
import dev.postern.cli.repositories.RepositoriesCommand;
import dev.postern.cli.review.BatchCommand;
import dev.postern.cli.review.CompareCommand;
import dev.postern.cli.review.FixCommand;
import dev.postern.cli.review.InitCommand;
import dev.postern.cli.review.OpenCommand;
import dev.postern.cli.review.ReviewCommand;
import dev.postern.cli.review.SessionCommand;
import dev.postern.cli.review.SnapshotCommand;
import dev.postern.cli.serve.GatewayCommand;
import dev.postern.cli.serve.PodCommand;
import dev.postern.cli.serve.ProxyCommand;
import dev.postern.cli.serve.RunnerCommand;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import dev.postern.support.Addresses;
import dev.postern.support.Version;
import dev.postern.support.page.Pages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. */
@Command(
    name = "postern",
    footerHeading = "%nExamples:%n",
    footer = {
      "  postern review . --out report      checks this directory",
      "  postern init                       writes a postern.yaml to start from",
      "  postern COMMAND --help             says more, with examples"
    },
    description =
        "Starts a branch's application in a sandbox, checks it in a real browser, and releases only what policy allows.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Postern.Release.class,
    sortOptions = false)
public final class Postern {
  private static final List<Class<?>> COMMANDS =
      List.of(
          ReviewCommand.class,
          InitCommand.class,
          OpenCommand.class,
          FixCommand.class,
          SessionCommand.class,
          McpCommand.class,
          BatchCommand.class,
          CompareCommand.class,
          SnapshotCommand.class,
          LoginCommand.class,
          JobsCommand.class,
          RepositoriesCommand.class,
          DoctorCommand.class,
          PolicyCommand.class,
          ApprovalsCommand.class,
          AuditCommand.class,
          GatewayCommand.class,
          RunnerCommand.class,
          ProxyCommand.class,
          PodCommand.class,
          CompletionCommand.class);

  private Postern() {}

  public static void main(String[] arguments) {
    if (arguments.length == 1 && arguments[0].equals("--version")) {
      // Scripts ask often, and the parser takes several times as long to start as Java does.
      System.out.println(version());
      return;
    }
    Logging.configure(arguments.length > 1 && arguments[1].equals("serve"));
    CommandLine root = new CommandLine(new Postern());
    needed(arguments).forEach(root::addSubcommand);
    System.exit(
        root.setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setUsageHelpAutoWidth(true)
            .registerConverter(Duration.class, text -> convert(text, Times::parse))
            .registerConverter(HostAndPort.class, text -> convert(text, Addresses::parse))
            .setParameterExceptionHandler((error, _) -> wrongUsage(error))
            .setExecutionExceptionHandler((error, _, _) -> failed(error))
            .execute(arguments));
  }

  /**
   * Reading every command's options takes longer than the JVM's own start, so only the one that is
   * named is read.
   */
  private static List<Class<?>> needed(String[] arguments) {
    String first = arguments.length == 0 ? "" : arguments[0];
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(type -> requireNonNull(type.getAnnotation(Command.class)).name().equals(first))
            .toList();
    return first.equals("--version") || (!named.isEmpty() && !first.equals("completion"))
        ? named
        : COMMANDS;
  }

  private static <T> T convert(String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (InvalidInputException e) {
      throw new CommandLine.TypeConversionException("it " + e.getMessage());
    }
  }

  private static int wrongUsage(ParameterException error) {
    CommandLine command = error.getCommandLine();
    System.err.println(
        "postern: "
            + (error.getCause() instanceof InvalidInputException invalid
                ? invalid.getMessage()
                : error.getMessage()));
    if (error instanceof UnmatchedArgumentException unmatched
        && unmatched.printSuggestions(System.err)) {
      return ExitCode.USAGE;
    }
    if (command.getSubcommands().isEmpty()) {
      System.err.println("See: " + command.getCommandSpec().qualifiedName() + " --help");
    } else {
      command.usage(System.err);
    }
    return ExitCode.USAGE;
  }

  private static int failed(Exception error) {
    Throwable cause =
        error instanceof UncheckedIOException unchecked
            ? requireNonNull(unchecked.getCause())
            : error;
    String message =
        switch (cause) {
          case AccessDeniedException denied -> denied.getFile() + ": permission denied";
          case NoSuchFileException missing -> missing.getFile() + ": no such file or directory";
          case FileAlreadyExistsException file -> file.getFile() + ": a file is in the way";
          case InvalidInputException _, IOException _ ->
              requireNonNullElse(cause.getMessage(), cause.toString());
          default -> Throwables.getStackTraceAsString(cause);
        };
    Logging.fatal(Pages.plain(message));
    return cause instanceof InvalidInputException ? ExitCode.USAGE : ExitCode.NO_VERDICT;
  }

  private static String version() {
    return "postern " + Version.RELEASE;
  }

  static final class Release implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {version()};
    }
  }
}
