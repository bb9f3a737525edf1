package dev.postern.cli.serve;

import static java.util.Objects.requireNonNullElse;

import dev.postern.cli.report.Table;
import dev.postern.document.Json;
import dev.postern.document.Labels;
import dev.postern.document.Times;
import dev.postern.gateway.GatewayData;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.admin.Token;
import dev.postern.proto.admin.TokenKind;
import dev.postern.proto.admin.TokenList;
import dev.postern.proto.admin.TokenRequest;
import dev.postern.support.page.Pages;
import dev.postern.support.pki.Pem;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Manages tokens, straight in the gateway's database, whether or not it is serving. */
@Command(
    name = "token",
    footer = {
      "  postern gateway token create --tenant acme --kind api --scopes manage",
      "  postern gateway token create --tenant acme --kind enrol --pool prod",
      "  postern gateway token create --tenant acme --kind ci --repositories 'https://github.com/acme/*' \\",
      "    --issuer https://token.actions.githubusercontent.com --claim repository_owner_id=42"
    },
    description = "Makes, lists and revokes tokens for callers and runners.")
final class TokenCommand {
  enum Kind {
    API,
    ENROL,
    ADMIN,
    CI
  }

  enum ScopeName {
    SUBMIT,
    READ,
    CANCEL,
    ARTIFACTS,
    MANAGE
  }

  /** Only after a value, or "$A,$B" with both unset would be an empty list, which is no limit. */
  private static final String COMMA = "(?<=[^,]),";

  /** What an API or CI token reaches, and whom a CI token stands for. */
  static final class Limits {
    @Option(
        names = "--repositories",
        paramLabel = "PATTERN",
        split = COMMA,
        splitSynopsisLabel = ",",
        description = "Limits the token to these repositories, written as in a profile.")
    private final List<String> repositories = new ArrayList<>();

    @Option(
        names = "--pools",
        paramLabel = "NAME",
        split = COMMA,
        splitSynopsisLabel = ",",
        description = "Limits the token to these pools.")
    private final List<String> pools = new ArrayList<>();

    @Option(
        names = "--issuer",
        paramLabel = "URL",
        description = "For a CI token: who signs the jobs' OIDC tokens.")
    private Optional<String> issuer = Optional.empty();

    @Option(
        names = "--issuer-ca",
        paramLabel = "FILE",
        description = "That server's CA certificate, if no public CA vouches for it.")
    private Optional<Path> authority = Optional.empty();

    @Option(
        names = "--claim",
        paramLabel = "NAME=VALUE",
        description =
            "What a claim must be; commas separate choices. Give repository_id, repository_owner_id, project_id or namespace_id, and any others.")
    private final Map<String, String> claims = new LinkedHashMap<>();

    void addTo(TokenRequest.Builder request) {
      request.addAllRepositories(repositories).addAllPools(pools);
      issuer.ifPresent(url -> request.getCiBuilder().setIssuer(url));
      authority
          .map(Pem::certificates)
          .ifPresent(all ->
              request
                  .getCiBuilder()
                  .setAuthority(all.stream().map(Pem::of).collect(Collectors.joining())));
      claims.forEach((name, value) -> request.getCiBuilder().putClaims(name, value));
    }
  }

  @Command(
      name = "create",
      description =
          "Prints a new token, and nothing else. It is stored hashed and cannot be shown again. A CI token has no secret, so its id is printed.")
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
              paramLabel = "api|enrol|admin|ci",
              required = true,
              description =
                  "For a caller, for a new runner, for the admin API, or for CI jobs that bring their own OIDC tokens.")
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
              split = COMMA,
              splitSynopsisLabel = ",",
              description =
                  "Limits an API token to some of: submit, read, cancel, artifacts. Or manage, which adds repository settings and new runners.")
          @Nullable List<ScopeName> scopes,
      @Option(
              names = "--expires",
              paramLabel = "DURATION",
              description =
                  "By default an enrolment token lasts 24h, a CI token for ever, and any other 90d.")
          Optional<Duration> lifetime,
      @Mixin Limits limits)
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
    limits.addTo(request);
    try (GatewayData data = dataOptions.open()) {
      Token token = data.tokens().create(tenant, request.build());
      System.out.println(token.hasCi() ? token.getId() : token.getSecret());
    } catch (StatusRuntimeException e) {
      throw new IOException(e.getStatus().getDescription(), e);
    }
  }

  static final class Owner {
    @Option(
        names = "--tenant",
        paramLabel = "NAME",
        description = "Whose tokens. Without it, the admin tokens.")
    private String tenant = "";

    @Mixin private final DataOptions data = new DataOptions();
  }

  @Command(name = "list", description = "Lists tokens, oldest first, without their secrets.")
  void list(@Mixin Owner owner, @Option(names = "--json", description = "Print JSON.") boolean json)
      throws IOException {
    owner.data.change(data -> {
      List<Token> tokens =
          data.tokens()
              .of(owner.tenant.isEmpty() ? "" : data.tenants().get(owner.tenant).getName());
      if (json) {
        System.out.print(Json.pretty(TokenList.newBuilder().addAllTokens(tokens).build()));
      } else if (tokens.isEmpty()) {
        System.err.println(
            owner.tenant.isEmpty()
                ? "There are no admin tokens. For a tenant's, give --tenant."
                : "The tenant has no tokens.");
      } else {
        Table table = new Table("ID", "KIND", "NAME", "MAY", "CREATED", "EXPIRES", "LIMITED TO");
        tokens.forEach(token ->
            table.add(
                token.getId(),
                Labels.of(token.getKind()),
                token.getName(),
                token.hasUsesLeft()
                    ? "enrol " + token.getUsesLeft() + " more into " + token.getPool()
                    : token.getScopesList().stream()
                        .map(Labels::of)
                        .collect(Collectors.joining(",")),
                Pages.time(token.getCreatedAt()),
                token.hasExpiresAt() ? Pages.time(token.getExpiresAt()) : "never",
                Stream.concat(
                        token.getRepositoriesList().stream(),
                        token.getPoolsList().stream().map(pool -> "pool " + pool))
                    .collect(Collectors.joining(", "))));
        table.print();
      }
    });
  }

  @Command(name = "revoke", description = "Revokes a token, by its id.")
  void revoke(@Parameters(paramLabel = "ID") String id, @Mixin Owner owner) throws IOException {
    owner.data.change(data -> data.tokens().revoke(owner.tenant, id));
    System.out.println("The token " + id + " is revoked.");
  }
}
