package dev.postern.cli.serve;

import dev.postern.cli.context.Interruption;
import dev.postern.egress.EgressProxy;
import dev.postern.egress.ProxyConfig;
import dev.postern.support.config.Section;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the egress proxy. */
@Command(
    name = "proxy",
    footer = {"  postern proxy serve --config proxy.conf"},
    description =
        "Runs the egress proxy, through which sandbox pods reach the hosts that their profile lists.")
public final class ProxyCommand {
  @Command(
      name = "serve",
      description =
          "Serves sandboxes. HTTPS_PROXY, HTTP_PROXY and NO_PROXY chain it to a corporate proxy.")
  void serve(
      @Option(
              names = "--config",
              paramLabel = "FILE",
              required = true,
              description = "A proxy.conf.")
          Path file)
      throws IOException {
    ProxyConfig config = ProxyConfig.from(Section.read(file), System.getenv());
    String chain =
        config.chooser().secure().get().map(next -> ", and chains to " + next).orElse("");
    try (Interruption interruption = new Interruption();
        EgressProxy proxy = EgressProxy.start(config, InstantSource.system())) {
      LoggerFactory.getLogger(ProxyCommand.class)
          .info("The egress proxy listens on port {}{}", proxy.port(), chain);
      interruption.await();
    }
  }
}
