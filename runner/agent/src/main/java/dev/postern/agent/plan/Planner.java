package dev.postern.agent.plan;

import dev.postern.proto.FailureClass;
import dev.postern.proto.Settings;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Fills in what the settings leave out. */
public final class Planner {
  private Planner() {}

  public static Plan plan(Settings settings, ProjectFiles files) throws JobFailure, IOException {
    Path directory = files.directory(settings.getDirectory());
    Optional<NodeProject> project =
        settings.hasSetup() && settings.hasStart()
            ? Optional.empty()
            : NodeProject.at(directory, files);
    String setup =
        settings.hasSetup() ? settings.getSetup() : project.flatMap(NodeProject::setup).orElse("");
    String start =
        settings.hasStart()
            ? settings.getStart()
            : project
                .flatMap(NodeProject::start)
                .orElseThrow(() ->
                    new JobFailure(
                        FailureClass.FAILURE_CLASS_START_UNKNOWN,
                        project.isPresent()
                            ? "No start command is set, and package.json has no dev, start or serve script."
                            : "No start command is set, and there is no package.json to detect one from."));
    return new Plan(
        directory,
        setup.strip(),
        start.strip(),
        settings.hasPort() ? Optional.of(settings.getPort()) : Optional.empty(),
        settings.getHealth(),
        settings.getEnvMap());
  }
}
