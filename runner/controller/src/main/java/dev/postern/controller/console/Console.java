package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import dev.postern.controller.context.RunnerFiles;
import dev.postern.controller.identity.Identities;
import dev.postern.support.http.HttpListener;
import dev.postern.support.http.Rest;
import dev.postern.support.storage.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The console's HTTP listener. Loopback in a pod is reached only by a port-forward, which
 * Kubernetes authorises.
 */
public final class Console {
  private static final Logger LOG = LoggerFactory.getLogger(Console.class);

  private Console() {}

  public static Closeable start(
      int port,
      RunnerFiles files,
      Optional<Identities> identities,
      ConsoleBackend backend,
      InstantSource clock)
      throws IOException {
    Access access = new Access(files.issueOwnerToken(), identities);
    ConsolePages pages = new ConsolePages(backend, access, new Sessions(clock));
    HttpListener listener =
        HttpListener.start(
            HostAndPort.fromParts("127.0.0.1", port),
            Optional.empty(),
            routes -> {
              routes.before(context ->
                  context
                      .header(
                          "Content-Security-Policy",
                          "default-src 'none'; style-src 'self'; img-src 'self'; media-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
                      .header("X-Content-Type-Options", "nosniff")
                      .header("Referrer-Policy", "same-origin")
                      .header("Cache-Control", "no-store"));
              new ConsoleApi(backend, access).addTo(routes);
              pages.addTo(routes);
              Rest.onError(
                  routes,
                  (context, status) -> {
                    if (context.path().startsWith("/v1/")) {
                      Rest.problem(context, status);
                    } else {
                      pages.explain(context, status);
                    }
                  });
            });
    PrivateFiles.write(files.consoleUrl(), listener.url().toString().getBytes(UTF_8));
    LOG.info("The console is at {}", listener.url());
    return () -> {
      listener.close();
      files.forgetConsole();
    };
  }
}
