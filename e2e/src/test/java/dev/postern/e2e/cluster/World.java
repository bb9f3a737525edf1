package dev.postern.e2e.cluster;

import dev.postern.e2e.support.GitServer;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import dev.postern.e2e.support.Verdaccio;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * A cluster with the images and a gateway, and the servers that a customer has. All test classes
 * share one.
 */
final class World implements AutoCloseable {
  /** Gives it to any method that asks for one, and closes it when all tests have run. */
  static final class Shared implements ParameterResolver {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == World.class;
    }

    @Override
    public World resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return context
          .getRoot()
          .getStore(ExtensionContext.Namespace.GLOBAL)
          .getOrComputeIfAbsent(World.class);
    }
  }

  final String gitToken = "git-" + UUID.randomUUID();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  Path directory;
  Cluster cluster;
  GitServer git;
  Verdaccio registry;
  Installed installed;

  <T extends AutoCloseable> T open(T resource) {
    opened.push(resource);
    return resource;
  }

  /** Does nothing the second time. */
  void start() throws Exception {
    if (installed != null) {
      return;
    }
    directory = Files.createTempDirectory("postern-world");
    opened.push(() -> Shell.run(Shell.CHECKOUT, "rm", "-rf", directory));
    cluster = open(Cluster.start(directory));
    System.out.println("The Kubernetes tests run on: " + cluster.getClass().getSimpleName());
    Shell.run(Shell.CHECKOUT, "images/build");
    for (String image : List.of("postern", "agent", "browser", "runtime-node-22")) {
      cluster.load(Shell.CHECKOUT.resolve("target/images/" + image + ".tar"));
    }
    git = open(new GitServer(cluster.hostAddress(), directory.resolve("git"), gitToken));
    registry = open(new Verdaccio(cluster.hostAddress(), directory.resolve("verdaccio")));
    installed = open(new Installed(cluster, directory));
    installed.secret("git", gitToken);
    installed.secret("npm", registry.token());
  }

  /** Starts a review of a new small application. */
  Shell.Running review(String name, String settings, Object... options) throws Exception {
    Repo.app(directory.resolve("git/" + name), settings);
    return installed.begin("review", git.url() + "/" + name, "--json", options);
  }

  @Override
  public void close() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }
}
