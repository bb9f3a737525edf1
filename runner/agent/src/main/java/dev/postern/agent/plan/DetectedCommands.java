package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Services;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Fills in the setup, start and port of an application and of its back end. */
record DetectedCommands(Planning planning) {
  static final List<String> FRONT_SETTINGS =
      List.of(
          "vite.config.ts",
          "vite.config.js",
          "vite.config.mts",
          "vite.config.mjs",
          "next.config.ts",
          "next.config.js",
          "next.config.mjs",
          "nuxt.config.ts",
          "astro.config.mjs",
          "vue.config.js",
          "webpack.config.js",
          "webpack.dev.js",
          "src/setupProxy.js",
          "proxy.conf.json",
          "src/proxy.conf.json",
          "package.json",
          ".env.development",
          ".env",
          ".env.example");
  private static final Pattern LOCAL_URL =
      Pattern.compile("https?://(?:localhost|127\\.0\\.0\\.1):(\\d{2,5})");

  Plan withGivenStart() throws JobFailure, IOException {
    Settings given = planning.given();
    Settings.Builder settings = given.toBuilder().setDirectory(planning.top());
    List<Project> here = given.hasSetup() && given.hasRuntime() ? List.of() : projectsAtTop();
    if (!given.hasSetup()) {
      settings.setSetup(
          here.stream()
              .map(Project::setup)
              .filter(each -> !each.isEmpty())
              .collect(Collectors.joining(" && ")));
    }
    RuntimeRequirement runtime = here.isEmpty() ? RuntimeRequirement.ANY : here.getLast().runtime();
    return new Plan(settings.build(), planning.top(), runtime, "", List.of());
  }

  /**
   * With both commands given, a manifest that cannot be read is left for those commands to report.
   */
  private List<Project> projectsAtTop() throws JobFailure, IOException {
    try {
      return planning.finder().at(planning.top());
    } catch (JobFailure e) {
      if (planning.given().hasSetup()) {
        return List.of();
      }
      throw e;
    }
  }

  /** The back end to start, unless the settings say which commands run beside the application. */
  Optional<Project> backOf(AppFinder.Choice choice) {
    return choice.back().filter(_ -> Services.withCommands(planning.given()).isEmpty());
  }

  Plan of(AppFinder.Choice choice) throws IOException {
    Project application = choice.application();
    Plan alone = of(application);
    Optional<Project> back = backOf(choice);
    if (back.isEmpty()) {
      return alone;
    }
    Settings.Builder settings = alone.settings().toBuilder();
    Service.Builder service = service(back.get(), application);
    settings.addServices(service.setName(freeName(back.get(), settings.getServicesList())));
    // Its back end may allow only the usual origin.
    int usual = usualPort(application);
    int backPort = service.hasPort() ? service.getPort() : back.get().stack().usualPort;
    if (!settings.hasPort() && usual != backPort && usual <= 65535) {
      settings.setPort(usual);
    }
    return new Plan(
        settings.build(),
        application.directory(),
        application.runtime(back),
        "Detected " + application.describe() + ", with " + back.get().describe() + ".",
        List.of());
  }

  Plan of(Project application) {
    Settings given = planning.given();
    Settings.Builder settings = given.toBuilder().setDirectory(planning.top());
    if (given.hasSetup()) {
      // The given setup command was written for the given directory.
      settings.setStart(changeInto(planning.top(), application.directory()) + application.start());
    } else {
      settings
          .setDirectory(application.directory())
          .setSetup(application.setup())
          .setStart(application.start());
    }
    application
        .ownPort()
        .filter(number -> !given.hasPort() && number <= 65535)
        .ifPresent(settings::setPort);
    return new Plan(
        settings.build(),
        application.directory(),
        application.runtime(),
        "Detected " + application.describe() + ".",
        List.of());
  }

  /** What goes before a command so that it runs in another directory. */
  static String changeInto(String from, String directory) {
    String path = Path.of("/" + from).relativize(Path.of("/" + directory)).toString();
    return path.isEmpty() ? "" : "cd " + ShellWords.quote(path) + " && ";
  }

  int usualPort(Project front) throws IOException {
    return front
        .ownPort()
        .orElse(NodeProjects.usualPort(front.directory(), front.stack(), planning.files()));
  }

  /** The back end listens where the front end's settings look for it. It has no name yet. */
  Service.Builder service(Project back, Project front) throws IOException {
    Service.Builder service =
        Service.newBuilder().setDirectory(back.directory()).setStart(back.start());
    // They may share an install, and the packages that are built after it.
    List<SetupCommand.Step> done =
        SetupCommand.parse(front.directory(), front.setup())
            .map(SetupCommand::steps)
            .orElse(List.of());
    String setup =
        SetupCommand.parse(back.directory(), back.setup())
            .filter(_ -> !planning.given().hasSetup())
            .map(own -> own.only(step -> !done.contains(step)))
            .orElse(back.setup());
    if (!setup.isEmpty()) {
      service.setSetup(setup);
    }
    int frontPort = usualPort(front);
    String settings =
        isOfAParallelScript(back)
            ? ""
            : DevServers.withoutComments(
                planning.reviewed().texts(front.directory(), FRONT_SETTINGS));
    back.ownPort()
        .or(() ->
            LOCAL_URL
                .matcher(settings)
                .results()
                .map(found -> Integer.valueOf(found.group(1)))
                .filter(port -> port != frontPort && port <= 65535)
                .findFirst())
        .or(() ->
            Optional.of(back.stack().usualPort)
                .filter(_ -> back.stack().part != Stack.Part.NODE_BACK))
        .ifPresent(service::setPort);
    return service;
  }

  /** That script tells it no port, and doing so would hide a proxy that names the wrong one. */
  private boolean isOfAParallelScript(Project back) throws IOException {
    try {
      Optional<Manifest> manifest = Manifest.at(back.directory(), planning.files());
      return back.isJavaScript()
          && manifest.isPresent()
          && StartScripts.runsSeveral(manifest.get(), planning.files())
          && PackageScripts.ofScript(
                  manifest.get(),
                  StartScripts.of(manifest.get(), planning.files()).orElseThrow(),
                  planning.files())
              .stream()
              .anyMatch(program -> program.kind() == ScriptProgram.Kind.DEV_SERVER);
    } catch (JobFailure _) {
      return false;
    }
  }

  /** Its directory's name if that can be a host's, or else backend. */
  static String freeName(Project back, Collection<Service> others) {
    List<String> taken =
        others.stream()
            .flatMap(each -> Services.hostsOf(each).stream())
            .map(Ascii::toLowerCase)
            .toList();
    String own = Ascii.toLowerCase(back.directory().replaceFirst(".*/", ""));
    return Stream.concat(
            Stream.of(own, "backend"), Stream.iterate(2, n -> n + 1).map(n -> "backend-" + n))
        .filter(name -> name.matches("(?!localhost$)[a-z][\\w-]{0,62}") && !taken.contains(name))
        .findFirst()
        .orElseThrow();
  }
}
