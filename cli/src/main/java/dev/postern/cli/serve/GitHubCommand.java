package dev.postern.cli.serve;

import dev.postern.document.InvalidInputException;
import dev.postern.gateway.GatewayData;
import dev.postern.gateway.access.GitHubAccounts;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Links GitHub accounts to tenants, directly in the gateway's database. */
@Command(
    name = "github",
    description = "Gives tenants their GitHub organisations and users.",
    footerHeading = "%nExample:%n",
    footer = "  postern gateway github link acme-corp --tenant acme")
final class GitHubCommand {
  static final class Link {
    @Parameters(
        paramLabel = "ACCOUNT",
        description = "The organisation's or user's name at GitHub.")
    private String account = "";

    @Option(names = "--tenant", paramLabel = "NAME", required = true, description = "Whose it is.")
    private String tenant = "";

    @Mixin private final DataOptions data = new DataOptions();
  }

  @Command(
      name = "link",
      description = "Has the account's pull requests reviewed as the tenant's jobs.")
  void link(@Mixin Link link) throws IOException {
    change(link, accounts -> accounts.link(link.tenant, link.account));
  }

  @Command(name = "unlink", description = "Ends that.")
  void unlink(@Mixin Link link) throws IOException {
    change(link, accounts -> accounts.unlink(link.tenant, link.account));
  }

  private static void change(Link link, Consumer<GitHubAccounts> change) throws IOException {
    try (GatewayData data = link.data.open()) {
      change.accept(data.accounts());
      List<String> linked = data.accounts().of(link.tenant);
      System.out.println(
          "The GitHub accounts of "
              + link.tenant
              + ": "
              + (linked.isEmpty() ? "none" : String.join(", ", linked))
              + ".");
    } catch (StatusRuntimeException e) {
      throw new InvalidInputException(String.valueOf(e.getStatus().getDescription()));
    }
  }
}
