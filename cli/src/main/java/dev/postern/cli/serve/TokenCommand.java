package dev.postern.cli.serve;

import static java.util.Objects.requireNonNullElse;

import dev.postern.gateway.GatewayData;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.admin.TokenKind;
import dev.postern.proto.admin.TokenRequest;
import dev.postern.support.document.Times;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Makes tokens, straight in the gateway's database, whether or not it is serving. */
@Command(
    name = "token",
    footer = {
      "  postern gateway token create --tenant acme --kind api --scopes manage",
      "  postern gateway token create --tenant acme --kind enrol --pool prod"
    },
    description = "Makes tokens for callers and runners.")
final class TokenCommand {
  enum Kind {
    API,
    ENROL,
    ADMIN
  }

  enum ScopeName {
    SUBMIT,
    READ,
    CANCEL,
    ARTIFACTS,
    MANAGE
  }

  @Command(
      name = "create",
      description =
          "Prints a new token, and nothing else. It is stored hashed and cannot be shown again.")
  void create(
      @Mixin DataOptions dataOptions,
      @Option(
              names = "--tenant",
              paramLabel = "NAME",
              defaultValue = "",
              description = "Whose jobs the token is for. An admin token has none.")
          String tenant,
      @Option(
              names = "--kind",
              paramLabel = "api|enrol|admin",
              required = true,
              description = "For a caller, for a new runner, or for the admin API.")
          Kind kind,
      @Option(
              names = "--pool",
              paramLabel = "NAME",
              description = "The pool that an enrolled runner joins; \"default\" if not given.")
          Optional<String> pool,
      @Option(
              names = "--uses",
              paramLabel = "N",
              description = "How many runners it enrols; 1 if not given.")
          Optional<Integer> uses,
      @Option(
              names = "--name",
              paramLabel = "NAME",
              defaultValue = "",
              description = "Who holds it.")
          String name,
      @Option(
              names = "--scopes",
              paramLabel = "SCOPE",
              split = ",",
              description =
                  "Limits an API token to some of: submit, read, cancel, artifacts. Or manage, which adds repository settings and new runners.")
          @Nullable List<ScopeName> scopes,
      @Option(
              names = "--expires",
              paramLabel = "DURATION",
              description = "By default an enrolment token lasts 24h, and an API token for ever.")
          Optional<Duration> lifetime)
      throws IOException {
    TokenRequest.Builder request =
        TokenRequest.newBuilder()
            .setKind(TokenKind.valueOf("TOKEN_KIND_" + kind))
            .setName(name)
            .setPool(pool.orElse(""));
    uses.ifPresent(request::setUses);
    lifetime.map(Times::toProto).ifPresent(request::setLifetime);
    requireNonNullElse(scopes, List.<ScopeName>of())
        .forEach(scope -> request.addScopes(Scope.valueOf("SCOPE_" + scope)));
    try (GatewayData data = dataOptions.open()) {
      System.out.println(data.tokens().create(tenant, request.build()).getSecret());
    }
  }
}
