package dev.postern.agent.plan;

import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The commands that bring an empty database to what one directory's code expects. */
record PrepareCommands(String directory, ProjectTools tools, ProjectFiles files) {
  private static final List<String> MIGRATE_SCRIPTS =
      List.of(
          "db:migrate",
          "migrate",
          "migrate:latest",
          "migrate:up",
          "migrate:deploy",
          "migrate:run",
          "migration:run",
          "migrations:run",
          "migration:up",
          "db:migrate:up",
          "db:deploy",
          "db-migrate",
          "knex:migrate",
          "typeorm:migration:run");
  private static final List<String> SEED_SCRIPTS =
      List.of("db:seed", "seed", "seed:run", "db-seed");

  /** Such a script writes migrations, undoes them, or waits for an answer. */
  private static final Pattern NOT_FORWARD =
      Pattern.compile(
          "migrate (dev|reset)|generate|:make|:create|rollback|revert|undo|\\bdown\\b|\\$npm_config");

  private static final Pattern FLASK_APP = Pattern.compile("FLASK_APP=\\S+");

  /** {@code start} is the server's command, which may name the application. */
  Optional<String> migration(String start) throws JobFailure, IOException {
    Optional<String> found = python(start);
    if (found.isEmpty()) {
      found = prisma();
    }
    for (String name : MIGRATE_SCRIPTS) {
      String text = tools.scriptText(name);
      // Without a direction, these only print their usage.
      if (found.isEmpty()
          && !NOT_FORWARD.matcher(text).find()
          && !text.matches("(node-pg-|db-)migrate")) {
        found = tools.script(name);
      }
    }
    return found.isPresent() ? found : nodeLibrary();
  }

  private Optional<String> python(String start) throws IOException {
    String python = tools.python();
    Optional<String> manage =
        DjangoProjects.manageScript(directory, PythonDependencies.above(directory, files), files);
    if (manage.isPresent() && mentions(manage.get(), "django")) {
      return Optional.of(python + " " + ShellWords.quote(manage.get()) + " migrate --noinput");
    }
    if (files.has(directory, "alembic.ini")) {
      return Optional.of(python + " -m alembic upgrade head");
    }
    return FLASK_APP
        .matcher(start)
        .results()
        .findFirst()
        .filter(_ -> files.has(directory, "migrations/alembic.ini"))
        .map(app -> app.group() + " " + python + " -m flask db upgrade");
  }

  private Optional<String> prisma() throws IOException {
    Optional<String> schema =
        files.firstOf(
            directory,
            "prisma/schema.prisma",
            "prisma/schema",
            "schema.prisma",
            "prisma.config.ts");
    if (!tools.dependsOn("prisma") || schema.isEmpty() || mentions(schema.get(), "\"sqlite\"")) {
      return Optional.empty();
    }
    boolean migrates =
        files
            .firstOf(directory, "prisma/migrations", "prisma/schema/migrations", "migrations")
            .isPresent();
    return Optional.of(
        "%sprisma generate && %<sprisma %s"
            .formatted(ProjectTools.NPX, migrates ? "migrate deploy" : "db push"));
  }

  private Optional<String> nodeLibrary() throws IOException {
    Optional<String> drizzle =
        files.firstOf(
            directory,
            "drizzle.config.ts",
            "drizzle.config.js",
            "drizzle.config.mjs",
            "drizzle.config.json");
    if (tools.dependsOn("drizzle-kit") && drizzle.isPresent()) {
      boolean migrates = !files.find(directory, "_journal.json", 6).isEmpty();
      return Optional.of(
          ProjectTools.NPX + "drizzle-kit " + (migrates ? "migrate" : "push --force"));
    }
    if (tools.dependsOn("knex")
        && files
            .firstOf(directory, "knexfile.js", "knexfile.ts", "knexfile.cjs", "knexfile.mjs")
            .isPresent()) {
      return Optional.of(ProjectTools.NPX + "knex migrate:latest");
    }
    if (tools.dependsOn("sequelize-cli")
        && files.firstOf(directory, ".sequelizerc", "migrations").isPresent()) {
      return Optional.of(ProjectTools.NPX + "sequelize-cli db:migrate");
    }
    if (tools.dependsOn("node-pg-migrate") && files.has(directory, "migrations")) {
      return Optional.of(ProjectTools.NPX + "node-pg-migrate up");
    }
    return tools.dependsOn("typeorm") ? typeorm() : Optional.empty();
  }

  private Optional<String> typeorm() throws IOException {
    for (String suffix :
        List.of("data-source.ts", "datasource.ts", "ormconfig.ts", "data-source.js")) {
      boolean compiled = suffix.endsWith(".js");
      for (String file : files.find(directory, suffix, 4)) {
        String text = files.readText("", file);
        if (text.contains("new DataSource(")
            && text.contains("migrations")
            && (compiled || tools.dependsOn("ts-node"))) {
          boolean modules =
              tools.manifest().filter(its -> its.text("type").equals("module")).isPresent();
          return Optional.of(
              "%stypeorm%s migration:run -d %s"
                  .formatted(
                      ProjectTools.NPX,
                      compiled ? "" : modules ? "-ts-node-esm" : "-ts-node-commonjs",
                      ShellWords.quote(
                          file.substring(directory.isEmpty() ? 0 : directory.length() + 1))));
        }
      }
    }
    return Optional.empty();
  }

  /** The project's own seed script, unless it needs what a sandbox lacks. */
  Optional<String> seed() throws JobFailure, IOException {
    for (String name : SEED_SCRIPTS) {
      if (!tools.scriptText(name).isEmpty()) {
        return NOT_FORWARD.matcher(tools.scriptText(name)).find()
            ? Optional.empty()
            : tools.script(name);
      }
    }
    boolean declared =
        tools.manifest().filter(its -> !its.text("prisma", "seed").isEmpty()).isPresent()
            || mentions("prisma.config.ts", "seed:");
    return declared && tools.dependsOn("prisma")
        ? Optional.of(ProjectTools.NPX + "prisma db seed")
        : Optional.empty();
  }

  private boolean mentions(String file, String word) throws IOException {
    return files.readText(directory, file).contains(word);
  }
}
