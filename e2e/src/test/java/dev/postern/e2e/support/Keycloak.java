package dev.postern.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.WaitForSelectorState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A real Keycloak, with a realm whose people all have the password "password". */
public final class Keycloak implements AutoCloseable {
  public static final String CLIENT_SECRET = "a-client-secret";

  private final String url;
  private final Shell.Running server;
  private final Path directory;
  private final Path authority;

  /**
   * Returns while it is still starting.
   *
   * @param groups each person's, by user name
   * @param sites the address of each client, by its id
   */
  public Keycloak(
      Pki pki,
      String authority,
      String host,
      Map<String, List<String>> groups,
      Map<String, String> sites)
      throws Exception {
    directory = pki.directory();
    this.authority = pki.pem(authority);
    pki.leaf("idp", authority, "IP:" + host);
    Files.writeString(
        directory.resolve("corp-realm.json"),
        Shell.JSON.writeValueAsString(
            Map.of(
                "realm",
                "corp",
                "enabled",
                true,
                "groups",
                groups.values().stream()
                    .flatMap(List::stream)
                    .distinct()
                    .map(name -> Map.of("name", name))
                    .toList(),
                "users",
                groups.entrySet().stream()
                    .map(person -> user(person.getKey(), person.getValue()))
                    .toList(),
                "clients",
                sites.entrySet().stream()
                    .map(site -> client(site.getKey(), site.getValue()))
                    .toList())));
    int port = Shell.freePort();
    url = "https://" + host + ":" + port;
    server =
        Shell.start(
            directory,
            Map.of(),
            Shell.CHECKOUT.resolve("scripts/test-server"),
            "keycloak",
            directory,
            port,
            host);
  }

  private static Map<String, ?> user(String name, List<String> groups) {
    return Map.of(
        "username",
        name,
        "email",
        name + "@corp.example",
        "emailVerified",
        true,
        "firstName",
        name,
        "lastName",
        "Test",
        "enabled",
        true,
        "groups",
        groups,
        "credentials",
        List.of(Map.of("type", "password", "value", "password")));
  }

  private static Map<String, ?> client(String id, String site) {
    return Map.of(
        "clientId",
        id,
        "secret",
        CLIENT_SECRET,
        "redirectUris",
        List.of(site + "/sign-in/callback"),
        "attributes",
        Map.of("pkce.code.challenge.method", "S256"),
        "protocolMappers",
        List.of(
            Map.of(
                "name",
                "groups",
                "protocol",
                "openid-connect",
                "protocolMapper",
                "oidc-group-membership-mapper",
                "config",
                Map.of("claim.name", "groups", "full.path", "false", "id.token.claim", "true"))));
  }

  public String issuer() {
    return url + "/realms/corp";
  }

  public void awaitStart() {
    Shell.eventually()
        .atMost(Duration.ofMinutes(5))
        .failFast(() ->
            assertThat(server.process().isAlive())
                .as(Files.readString(server.outFile()) + server.err())
                .isTrue())
        .untilAsserted(() -> curl(issuer() + "/.well-known/openid-configuration"));
  }

  /** Signs from now on with a new key. */
  public void rotateKeys() throws Exception {
    String token =
        Shell.JSON
            .readTree(
                curl(
                    url + "/realms/master/protocol/openid-connect/token",
                    "--data",
                    "client_id=admin-cli&grant_type=password&username=admin&password=admin"))
            .get("access_token")
            .asString();
    curl(
        url + "/admin/realms/corp/components",
        "--oauth2-bearer",
        token,
        "--json",
        "{\"name\": \"next\", \"providerId\": \"rsa-generated\", \"providerType\": \"org.keycloak.keys.KeyProvider\", \"config\": {\"priority\": [\"1000\"]}}");
  }

  @CanIgnoreReturnValue
  private String curl(String... arguments) throws Exception {
    return Shell.run(directory, "curl", "-fsS", "--noproxy", "*", "--cacert", authority, arguments);
  }

  /** From one of Postern's sign-in pages. */
  public static void signIn(Page page, String person) {
    page.getByText("Use your company account").click();
    enterPassword(page, person);
  }

  public static void enterPassword(Page page, String person) {
    page.locator("#username").fill(person);
    page.locator("#password").fill("password");
    page.locator("#kc-login").click();
    page.locator("link[href='/postern.css']")
        .waitFor(new Locator.WaitForOptions().setState(WaitForSelectorState.ATTACHED));
    page.waitForLoadState();
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
