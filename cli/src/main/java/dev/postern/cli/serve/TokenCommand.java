package dev.postern.cli.serve;

import dev.postern.gateway.GatewayData;
import dev.postern.gateway.access.ApiTokens;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.Enrolments;
import dev.postern.gateway.access.Names;
import dev.postern.support.InvalidInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Makes tokens, straight in the gateway's data directory, whether or not it is serving. */
@Command(name = "token", description = "Makes tokens for callers and runners.")
final class TokenCommand {
  enum Kind {
    API,
    ENROL
  }

  @Command(
      name = "create",
      description =
          "Prints a new token, and nothing else. It is stored hashed and cannot be shown again.")
  int create(
      @Option(names = "--data", paramLabel = "DIR", description = "The gateway's data directory.")
          Optional<Path> directory,
      @Option(
              names = "--tenant",
              paramLabel = "NAME",
              required = true,
              description = "Whose jobs the token is for.")
          String tenant,
      @Option(
              names = "--kind",
              paramLabel = "api|enrol",
              required = true,
              description = "For a caller, or for a new runner.")
          Kind kind,
      @Option(
              names = "--pool",
              paramLabel = "NAME",
              description = "The pool that an enrolled runner joins; \"default\" if not given.")
          Optional<String> pool,
      @Option(
              names = "--uses",
              paramLabel = "N",
              defaultValue = "1",
              description = "How many runners it enrols; 1 if not given.")
          int uses,
      @Option(
              names = "--name",
              paramLabel = "NAME",
              defaultValue = "api",
              description = "Who holds an API token.")
          String name,
      @Option(
              names = "--expires",
              paramLabel = "DURATION",
              description = "By default an enrolment token lasts 24h, and an API token for ever.")
          Optional<Duration> lifetime)
      throws IOException {
    if (kind == Kind.API && pool.isPresent()) {
      throw new InvalidInputException(
          "--pool is for an enrolment token; an API token reaches all of its tenant's pools");
    }
    if (uses < 1) {
      throw new InvalidInputException("--uses must be at least 1");
    }
    InstantSource clock = InstantSource.system();
    try (GatewayData data =
        GatewayData.open(directory.orElseGet(GatewayCommand::defaultData), clock)) {
      System.out.println(
          switch (kind) {
            case API ->
                new ApiTokens(data.database(), clock).create(new Caller(tenant, name), lifetime);
            case ENROL ->
                new Enrolments(data.database(), data.authority(), clock)
                    .createToken(
                        tenant,
                        pool.orElse(Names.DEFAULT_POOL),
                        uses,
                        lifetime.orElse(Duration.ofDays(1)))
                    .reveal();
          });
    }
    return 0;
  }
}
