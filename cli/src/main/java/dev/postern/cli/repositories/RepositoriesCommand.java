package dev.postern.cli.repositories;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import dev.postern.cli.context.Installation;
import dev.postern.cli.options.GatewayOptions;
import dev.postern.cli.report.Table;
import dev.postern.client.RepositoryClient;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Json;
import dev.postern.document.Yaml;
import dev.postern.gateway.access.Names;
import dev.postern.gateway.repositories.Repositories;
import dev.postern.proto.api.Repository;
import dev.postern.proto.api.RepositoryList;
import dev.postern.proto.api.Variables;
import dev.postern.support.job.EnvFile;
import dev.postern.support.page.Pages;
import dev.postern.support.storage.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Shows and changes what a gateway keeps for each repository. */
@Command(
    name = "repos",
    description =
        "Keeps a repository's pool, settings and secrets at a gateway. A change needs a token with the scope manage.",
    footerHeading = "%nExamples, each with --gateway URL:%n",
    footer = {
      "  postern repos set shop --url https://git.example/shop/web --start 'npm start'",
      "  postern repos import shop .env",
      "  postern repos secret shop API_KEY < key.txt",
      "  postern repos show shop"
    })
public final class RepositoriesCommand {
  private static final int MAX_SECRET_BYTES = 100 * 1024;

  @Command(name = "list", description = "Lists the repositories that have settings.")
  void list(
      @Option(names = "--json", description = "Print JSON.") boolean json,
      @Mixin GatewayOptions gateway)
      throws IOException {
    RepositoryList all = gateway.required().repositories().list();
    if (json) {
      System.out.print(Json.pretty(all));
    } else if (all.getRepositoriesCount() == 0) {
      System.err.println(
          "No repository has settings. Add one with: postern repos set NAME --url URL");
    } else {
      Table table = new Table("NAME", "POOL", "URL");
      all.getRepositoriesList()
          .forEach(each ->
              table.add(
                  each.getName(),
                  each.getPool().isEmpty() ? Names.DEFAULT_POOL : each.getPool(),
                  each.getUrl()));
      table.print();
    }
  }

  @Command(
      name = "show",
      description = "Prints a repository's settings, as a file that set --config reads.")
  void show(
      @Parameters(paramLabel = "NAME") String name,
      @Option(names = "--json", description = "Print JSON.") boolean json,
      @Mixin GatewayOptions gateway)
      throws IOException {
    Repository repository = gateway.required().repositories().get(name);
    System.out.print(
        json ? Json.pretty(repository) : EtagComment.line(repository) + describe(repository));
  }

  private static String describe(Repository repository) {
    return Pages.plain(
        "# "
            + repository.getUrl()
            + ", in the pool "
            + (repository.getPool().isEmpty() ? Names.DEFAULT_POOL : repository.getPool())
            + "\n"
            + (repository.getSecretsCount() == 0
                ? ""
                : "# Secrets: " + String.join(", ", repository.getSecretsList()) + "\n")
            + Yaml.block(repository.getSettings()));
  }

  @Command(name = "set", description = "Adds a repository, or changes the settings that are given.")
  void set(
      @Parameters(paramLabel = "NAME") String name,
      @Mixin SettingOptions options,
      @Mixin GatewayOptions gateway)
      throws IOException {
    RepositoryClient client = gateway.required().repositories();
    boolean exists =
        client.list().getRepositoriesList().stream().anyMatch(each -> each.getName().equals(name));
    System.out.print(
        describe(
            client.put(
                options.over(
                    exists
                        ? client.get(name)
                        : Repository.newBuilder()
                            .setName(name)
                            .setEtag(Repositories.ABSENT)
                            .build()))));
  }

  @Command(
      name = "import",
      description =
          "Adds the variables of a .env file as secrets, except plain settings such as NODE_ENV and PORT.")
  void importFile(
      @Parameters(index = "0", paramLabel = "NAME") String name,
      @Parameters(index = "1", paramLabel = "FILE") Path file,
      @Option(names = "--plain", description = "They are not secret.") boolean plain,
      @Mixin GatewayOptions gateway)
      throws IOException {
    Map<String, String> values = EnvFile.read(file);
    Map<String, String> open =
        Maps.filterEntries(
            values, each -> plain || EnvFile.isPlainSetting(each.getKey(), each.getValue()));
    gateway
        .required()
        .repositories()
        .add(
            name,
            Variables.newBuilder()
                .putAllEnv(open)
                .putAllSecrets(Maps.filterKeys(values, key -> !open.containsKey(key)))
                .build());
    System.out.println(
        values.isEmpty()
            ? "The file has no variables."
            : "Set "
                + String.join(", ", values.keySet())
                + "."
                + (plain || open.isEmpty()
                    ? ""
                    : " These are not secret: " + String.join(", ", open.keySet()) + "."));
  }

  @Command(
      name = "secret",
      description = "Sets one secret, which is typed unseen or read from standard input.")
  void secret(
      @Parameters(index = "0", paramLabel = "NAME") String name,
      @Parameters(index = "1", paramLabel = "VARIABLE") String variable,
      @Mixin GatewayOptions gateway)
      throws IOException {
    RepositoryClient client = gateway.required().repositories();
    String value =
        Installation.isTerminal()
            ? new String(
                requireNonNullElse(
                    requireNonNull(System.console()).readPassword("Value: "), new char[0]))
            : TextFiles.decode(
                    "standard input", System.in.readNBytes(MAX_SECRET_BYTES + 1), MAX_SECRET_BYTES)
                .replaceFirst("\\r?\\n\\z", "");
    if (value.isEmpty()) {
      throw new InvalidInputException("no value was given");
    }
    client.add(name, Variables.newBuilder().putSecrets(variable, value).build());
    System.out.println("Set " + variable + ".");
  }

  @Command(name = "unset", description = "Removes a variable, secret or not.")
  void unset(
      @Parameters(index = "0", paramLabel = "NAME") String name,
      @Parameters(index = "1", paramLabel = "VARIABLE") String variable,
      @Mixin GatewayOptions gateway)
      throws IOException {
    gateway.required().repositories().remove(name, variable);
    System.out.println("Removed " + variable + ".");
  }

  @Command(
      name = "delete",
      description = "Deletes a repository's settings and secrets. Its jobs stay.")
  void delete(@Parameters(paramLabel = "NAME") String name, @Mixin GatewayOptions gateway)
      throws IOException {
    gateway.required().repositories().delete(name);
    System.out.println("Deleted " + name + ".");
  }
}
