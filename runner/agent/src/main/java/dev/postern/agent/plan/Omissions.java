package dev.postern.agent.plan;

import dev.postern.agent.compose.SourcePaths;
import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds what detection may have left out, so that its lack is not put on the branch. */
public final class Omissions {
  private static final int MAX_DEPTH = 4;
  private static final Pattern NOT_OF_THE_APPLICATION =
      Pattern.compile("(^|/)(docs?|website|examples?|tests?|e2e|fixtures|vendor|third.party)/");
  private static final Pattern BUILDS = Pattern.compile("\\b(run|node|npx --no --) (?!prisma)");

  private Omissions() {}

  /**
   * The package.json of one that has a build for the browser, which the plan neither runs nor
   * serves. Empty if the settings give a command, or a dev server is the application.
   */
  public static Optional<String> build(Settings given, Plan plan, ProjectFiles files)
      throws IOException {
    if (given.hasSetup() || given.hasStart()) {
      return Optional.empty();
    }
    Settings settings = plan.settings();
    try {
      Optional<Manifest> own = Manifest.at(plan.directory(), files);
      if (own.isPresent() && servesItself(own.get(), settings.getStart(), files)) {
        return Optional.empty();
      }
      List<String> built = builtIn(settings.getDirectory(), settings.getSetup());
      Optional<JavaBuild> java = JavaBuild.at(plan.directory(), files);
      if (java.isPresent()) {
        built.addAll(JavaFrontEnds.of(java.get(), files).builtWithin());
      }
      for (Service service : settings.getServicesList()) {
        built.addAll(builtIn(service.getDirectory(), service.getSetup()));
      }
      for (String path :
          files.find(files.directory(given.getDirectory()), "/package.json", MAX_DEPTH)) {
        String directory = SourcePaths.parent(path);
        Optional<Manifest> manifest =
            built.contains(directory) || NOT_OF_THE_APPLICATION.matcher(path).find()
                ? Optional.empty()
                : Manifest.at(directory, files);
        if (manifest.isPresent() && hasBuild(manifest.get(), files)) {
          return Optional.of(path);
        }
      }
    } catch (JobFailure _) {
      // A package.json that cannot be read says nothing either way.
    }
    return Optional.empty();
  }

  /** A list of Python packages that the detected setup does not install. */
  public static Optional<String> requirements(Settings given, Plan plan, ProjectFiles files)
      throws IOException {
    String setups =
        plan.settings().getSetup()
            + plan.settings().getServicesList().stream().map(Service::getSetup).toList();
    return given.hasSetup() || !plan.runtime().family().equals("python")
        ? Optional.empty()
        : files.find("", ".txt", 3).stream()
            .filter(path ->
                path.contains("requirements")
                    && !NOT_OF_THE_APPLICATION.matcher(path).find()
                    && !setups.contains(SourcePaths.name(path)))
            .findFirst();
  }

  private static boolean servesItself(Manifest manifest, String start, ProjectFiles files)
      throws IOException {
    return PackageScripts.ofCode(manifest, start, files).stream()
        .anyMatch(program ->
            program.kind() == ScriptProgram.Kind.DEV_SERVER
                || program.kind() == ScriptProgram.Kind.BUNDLER);
  }

  private static List<String> builtIn(String directory, String setup) {
    List<String> directories = new ArrayList<>();
    SetupCommand.parse(directory, setup).map(SetupCommand::steps).orElse(List.of()).stream()
        .filter(step -> BUILDS.matcher(step.command()).find())
        .forEach(step -> directories.add(step.directory()));
    return directories;
  }

  private static boolean hasBuild(Manifest manifest, ProjectFiles files) throws IOException {
    return NodeBuilds.pageBuild(manifest, files).isPresent()
        || manifest.dependencies().stream().anyMatch(NodeBuilds.BUNDLERS::contains);
  }
}
