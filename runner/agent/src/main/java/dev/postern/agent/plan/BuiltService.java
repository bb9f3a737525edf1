package dev.postern.agent.plan;

import dev.postern.agent.compose.BuiltSource;
import dev.postern.agent.compose.ComposeService;
import dev.postern.agent.compose.Role;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A Compose service that runs the repository's code, with the project that detection finds there.
 */
record BuiltService(BuiltSource source, Project project) {
  private static final Pattern OTHER_LANGUAGES =
      Pattern.compile("(?i)dotnet|ruby|php|\\brust|elixir|swift|haskell");
  private static final Pattern FRONT_NAME =
      Pattern.compile("(?i)front|client|\\bui\\b|vite|react|vue|angular|next|node");
  private static final Pattern WORKER =
      Pattern.compile(
          "(?i)worker|consumer|queue|celery|dramatiq|\\bbeat\\b|scheduler|cron|qcluster|huey");

  /** Empty if detection knows nothing in any directory that may be its own. */
  static Optional<BuiltService> of(BuiltSource source, Planning planning)
      throws JobFailure, IOException {
    if (Role.of(source.service()) == Role.PROXY) {
      Optional<String> site = source.site();
      return (site.isPresent() ? choice(site.get(), planning) : Optional.<AppFinder.Choice>empty())
          .map(choice -> new BuiltService(source, choice.application()));
    }
    if (OTHER_LANGUAGES.matcher(source.service().image()).find()) {
      return Optional.empty();
    }
    for (String directory : source.directories()) {
      Optional<Project> project = projectIn(directory, source, planning);
      if (project.isPresent()) {
        return Optional.of(new BuiltService(source, project.get()));
      }
    }
    return Optional.empty();
  }

  private static Optional<Project> projectIn(String written, BuiltSource source, Planning planning)
      throws JobFailure, IOException {
    String directory = planning.files().directory(written);
    // Several services may be built from a monorepo's root, each for the package of its name.
    Optional<Project> named = named(source.service().name(), directory, planning);
    if (named.isPresent()
        && (!ProjectFiles.parent(named.get().directory()).equals(directory)
            || choice(directory, planning).filter(whole -> isAt(whole, directory)).isEmpty())) {
      return named;
    }
    Optional<Project> detected =
        choice(directory, planning).map(choice -> pick(choice, source.service()));
    if (detected.filter(each -> each.stack() != Stack.STATIC).isPresent()) {
      return detected;
    }
    // Detection knows how to install it, and only its command says how to start it.
    for (Project project : planning.finder().at(directory).reversed()) {
      Optional<String> start = new BuiltService(source, project).commands(planning).last();
      if (start.isPresent()) {
        return Optional.of(project.withStart(start.get()));
      }
    }
    return detected;
  }

  /** The project from which an image such as shop/api was released, if its service is named api. */
  static Optional<Project> namesake(ComposeService service, String directory, Planning planning)
      throws JobFailure, IOException {
    return service.image().contains("/") && service.imageName().endsWith(service.name())
        ? named(service.name(), directory, planning)
        : Optional.empty();
  }

  private static Optional<Project> named(String name, String directory, Planning planning)
      throws JobFailure, IOException {
    for (String group : List.of("apps/", "services/", "packages/", "")) {
      String inner = ProjectFiles.join(directory, group + name);
      if (name.matches("\\w[\\w-]*") && planning.reviewed().isDirectory(inner)) {
        String real = planning.files().directory(inner);
        Optional<Project> own =
            choice(real, planning)
                .map(AppFinder.Choice::application)
                .filter(each -> each.directory().equals(real) && each.stack() != Stack.STATIC);
        if (own.isPresent()) {
          return own;
        }
      }
    }
    return Optional.empty();
  }

  private static boolean isAt(AppFinder.Choice choice, String directory) {
    return choice.application().directory().equals(directory)
        || choice.back().filter(back -> back.directory().equals(directory)).isPresent();
  }

  /** One container for both is taken for the back end, which is what its variables are for. */
  static Project pick(AppFinder.Choice choice, ComposeService service) {
    return FRONT_NAME.matcher(service.name()).find() || service.imageName().startsWith("nginx")
        ? choice.application()
        : choice.back().orElse(choice.application());
  }

  private static Optional<AppFinder.Choice> choice(String directory, Planning planning)
      throws IOException {
    try {
      return Optional.of(planning.finder().choose(planning.files().directory(directory)));
    } catch (JobFailure _) {
      return Optional.empty();
    }
  }

  ComposeService service() {
    return source.service();
  }

  ContainerCommands commands(Planning planning) throws IOException {
    String directory = project.directory();
    boolean own = directory.equals(planning.top()) && planning.given().hasSetup();
    String installs =
        own
            ? planning.given().getSetup() + " " + planning.given().getStart()
            : project.setup() + " " + project.start();
    return new ContainerCommands(
        source,
        directory,
        ProjectTools.of(directory, installs, planning.files()),
        planning.reviewed());
  }

  boolean runs(Project other) {
    return project.directory().equals(other.directory()) && project.stack() == other.stack();
  }

  boolean servesPages() {
    return project.stack().part == Stack.Part.FRONT || project.stack() == Stack.STATIC;
  }

  /** True if it does its work and exits. */
  boolean runsOnce() {
    return source.project().mustComplete(service())
        || (service().ports().isEmpty()
            && service().name().matches("(?i).*(migrat|seed|init|prestart|setup).*"));
  }

  boolean isServer() {
    return !runsOnce() && !isWorker();
  }

  boolean isWorker() {
    // A server's own options, such as --workers, do not count.
    return WORKER.matcher(service().name()).find()
        || (service().ports().isEmpty()
            && service().hasOwnCommand()
            && WORKER
                .matcher(
                    String.join(" ", service().commandLine())
                        .replaceAll("--\\S+|\\S*Worker\\b|\\.workers", ""))
                .find());
  }
}
