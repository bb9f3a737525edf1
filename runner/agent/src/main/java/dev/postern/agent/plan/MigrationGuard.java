package dev.postern.agent.plan;

import dev.postern.agent.compose.DotEnv;
import dev.postern.proto.Service;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Decides whether a command that postern.yaml does not ask for may run, since it could write to a
 * database that others use.
 */
record MigrationGuard(Planning planning, List<Service> images) {
  private static final Pattern SCRIPT = Pattern.compile("\\brun '?([\\w:.-]++)");
  private static final List<String> MANIFESTS =
      List.of(
          "package.json",
          "requirements.txt",
          "requirements/base.txt",
          "pyproject.toml",
          "Pipfile",
          "go.mod",
          "prisma/schema.prisma");
  private static final Pattern SERVER_DRIVER =
      Pattern.compile(
          "(?i)\"pg\"|postgres|psycopg|asyncpg|pg8000|pgx|lib/pq|mysql|mariadb|mongo|mssql|sqlserver|tedious|odbc|oracle"
              + "|cockroach|neondatabase|planetscale|supabase|firebase|dynamo|cassandra|neo4j|snowflake");
  private static final Pattern FILE_DATABASE = Pattern.compile("(?is)(sqlite|file:).*");

  /**
   * Why the command may reach a database that is not the job's own, as a clause. {@code own} are
   * the variables that it gets beside the profile's.
   */
  Optional<String> doubt(
      String directory, ProjectTools tools, String command, Map<String, String> own)
      throws IOException {
    Map<String, String> variables = variables(directory, own);
    String withScripts =
        SCRIPT
            .matcher(command)
            .results()
            .map(found -> tools.scriptText(found.group(1)))
            .collect(Collectors.joining(" ", command + " ", ""));
    SharedDatabase check = new SharedDatabase(images);
    Optional<String> name =
        check
            .inJob(planning.inputs(), own)
            .or(() -> check.in(variables))
            .or(() -> check.inCommand(withScripts));
    if (name.isPresent()) {
      return Optional.of(name.get() + " could lead to a database that is not the job's own");
    }
    return ContainerCommands.prepares(withScripts) && needsServerElsewhere(directory, variables)
        ? Optional.of("the job starts no database, and the project has a driver for a server")
        : Optional.empty();
  }

  private Map<String, String> variables(String directory, Map<String, String> own)
      throws IOException {
    Map<String, String> variables = new HashMap<>();
    // A package of a workspace may load the root's.
    DotEnv.read(".env", planning.variables(), planning.reviewed())
        .ifPresent(file -> variables.putAll(file.variables()));
    for (String name : List.of(".env", "prisma/.env", ".env.development", ".env.local")) {
      DotEnv.read(ProjectFiles.join(directory, name), planning.variables(), planning.reviewed())
          .filter(file -> !file.isExample() || name.equals(".env"))
          .ifPresent(file -> variables.putAll(file.variables()));
    }
    variables.putAll(planning.inputs().variables());
    variables.putAll(own);
    return variables;
  }

  /** With no database among the services, the code itself may hold a server's address. */
  private boolean needsServerElsewhere(String directory, Map<String, String> variables)
      throws IOException {
    return images.stream().noneMatch(SharedDatabase::isDatabase)
        && variables.values().stream().noneMatch(FILE_DATABASE.asMatchPredicate())
        && SERVER_DRIVER.matcher(planning.reviewed().texts(directory, MANIFESTS)).find();
  }
}
