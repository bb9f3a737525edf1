package dev.postern.cli.serve;

import dev.postern.cli.report.Table;
import dev.postern.gateway.access.Runners;
import dev.postern.support.page.Pages;
import java.io.IOException;
import java.time.InstantSource;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Lists and retires a tenant's runners, directly in the gateway's database. */
@Command(
    name = "runner",
    description = "Lists a tenant's runners, and retires one that is lost.",
    footerHeading = "%nExample:%n",
    footer = "  postern gateway runner retire 5f0c1e7a9b3d2468 --tenant acme")
final class GatewayRunnerCommand {
  static final class Tenant {
    @Option(
        names = "--tenant",
        paramLabel = "NAME",
        required = true,
        description = "Whose runners.")
    private String name = "";

    @Mixin private final DataOptions data = new DataOptions();

    void withRunners(Consumer<Runners> work) throws IOException {
      data.change(opened -> {
        var _ = opened.tenants().get(name);
        work.accept(opened.runners(data.config(), InstantSource.system()));
      });
    }
  }

  @Command(name = "list", description = "Lists the runners that have enrolled.")
  void list(@Mixin Tenant tenant) throws IOException {
    Table table = new Table("ID", "POOL", "HEALTH", "VERSION", "LAST HEARD");
    tenant.withRunners(runners ->
        runners
            .after(tenant.name, "", Integer.MAX_VALUE)
            .forEach(runner ->
                table.add(
                    runner.getId(),
                    runner.getPool(),
                    Runners.health(runner),
                    runner.getVersion(),
                    runner.hasSeenAt() ? Pages.time(runner.getSeenAt()) : "")));
    table.print();
  }

  @Command(
      name = "retire",
      description = "Revokes a runner's key for good, and marks all that it holds as expired.")
  void retire(@Parameters(paramLabel = "ID") String id, @Mixin Tenant tenant) throws IOException {
    tenant.withRunners(runners -> runners.revoke(tenant.name, id));
    System.out.println(
        "The runner "
            + id
            + " is retired. What it held has expired, and a backup of it can no longer connect.");
  }
}
