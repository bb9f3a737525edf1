package dev.postern.agent.plan;

import dev.postern.proto.Settings;
import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Leaves npm out of a detected start command, where npm would only pass the script on. */
public final class NpmScripts {
  private static final Pattern RUN = Pattern.compile("npm run ([\\w:]+)(?: --( .+))?");

  /** One server, and nothing that a shell would expand. */
  private static final Pattern PLAIN =
      Pattern.compile("(vite|next|nuxt|astro|ng|node|nodemon|tsx)( [\\w@.:/=,+-]+){0,20}");

  private NpmScripts() {}

  /** Only for a job that cannot edit package.json before a start. */
  public static Plan direct(Settings given, Plan plan, ProjectFiles files)
      throws JobFailure, IOException {
    Settings settings = plan.settings();
    Matcher run = RUN.matcher(settings.getStart());
    if (given.hasStart() || given.hasSetup() || given.hasPrepare() || !run.matches()) {
      return plan;
    }
    for (String directory : ProjectFiles.upFrom(settings.getDirectory())) {
      // npm turns each of its lines into a variable, and some change how a script runs.
      if (files.has(directory, ".npmrc")) {
        return plan;
      }
    }
    String name = run.group(1);
    return Manifest.at(settings.getDirectory(), files)
        .filter(manifest ->
            PLAIN.matcher(manifest.script(name)).matches()
                && (manifest.script("pre" + name) + manifest.script("post" + name)).isEmpty()
                && Stream.of("config", "bin").noneMatch(manifest.json()::has))
        .map(manifest ->
            Stream.of(manifest.text("name"), manifest.text("version"), name, manifest.script(name))
                .map(ShellWords::quote)
                .collect(Collectors.joining(" ", engines(manifest) + "postern-npm-run ", "")))
        .map(command -> command + Optional.ofNullable(run.group(2)).orElse(""))
        .map(start -> plan.with(settings.toBuilder().setStart(start).build()))
        .orElse(plan);
  }

  /** The assignments of npm's variables for them. */
  private static String engines(Manifest manifest) {
    return Stream.of("node", "npm")
        .filter(name -> !manifest.text("engines", name).isEmpty())
        .map(name ->
            "npm_package_engines_"
                + name
                + "="
                + ShellWords.quote(manifest.text("engines", name))
                + " ")
        .collect(Collectors.joining());
  }
}
