package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Closer;
import com.google.common.net.HostAndPort;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.context.RunnerFiles;
import dev.postern.controller.identity.Identities;
import dev.postern.support.Ids;
import dev.postern.support.RateLimiter;
import dev.postern.support.http.HttpListener;
import dev.postern.support.http.Rest;
import dev.postern.support.network.ProxyChooser;
import dev.postern.support.oidc.ProviderSignIn;
import dev.postern.support.page.Pages;
import dev.postern.support.pki.Identity;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SecretBox;
import io.grpc.Status;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The console's HTTP listeners. Loopback in a pod is reached only by a port-forward, which
 * Kubernetes authorises. The second listener is off unless the settings ask for it.
 */
public final class Console implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Console.class);
  private static final String POLICY =
      "default-src 'none'; style-src 'self'; img-src 'self'; media-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

  private final Closer parts;
  private final ConsoleConfig config;
  private final ConsoleBackend backend;
  private final ProcessContext process;
  private final Sessions sessions;
  private final Confirmations confirmations;

  /** Like the sessions, what it seals ends with this process. */
  private final SecretBox signIns = SecretBox.withKeyText(Ids.secret());

  private final Optional<HttpListener> exposed;

  private Console(
      Closer parts,
      int port,
      ConsoleConfig config,
      RunnerFiles files,
      Optional<Identities> identities,
      ConsoleBackend backend,
      ProcessContext process)
      throws IOException {
    this.parts = parts;
    this.config = config;
    this.backend = backend;
    this.process = process;
    sessions = new Sessions(process.clock());
    confirmations = new Confirmations(backend.gate().approvals());
    HttpListener local =
        listen(
            HostAndPort.fromParts("127.0.0.1", port),
            Optional.empty(),
            Optional.of(files.issueOwnerToken()),
            identities);
    PrivateFiles.write(files.consoleUrl(), local.url().toString().getBytes(UTF_8));
    parts.register(files::forgetConsole);
    LOG.info("The console is at {}", local.url());
    exposed =
        config.listen().isEmpty()
            ? Optional.empty()
            : Optional.of(
                listen(
                    config.listen().get(),
                    config.certificate().map(Supplier::get),
                    /* ownerToken= */ Optional.empty(),
                    identities));
    exposed.ifPresent(listener -> LOG.info("The console is also at {}", listener.url()));
  }

  public static Console start(
      int port,
      ConsoleConfig config,
      RunnerFiles files,
      Optional<Identities> identities,
      ConsoleBackend backend,
      ProcessContext process)
      throws IOException {
    Closer parts = Closer.create();
    try {
      return new Console(parts, port, config, files, identities, backend, process);
    } catch (IOException | RuntimeException e) {
      parts.close();
      throw e;
    }
  }

  private HttpListener listen(
      HostAndPort address,
      Optional<Identity> certificate,
      Optional<String> ownerToken,
      Optional<Identities> identities)
      throws IOException {
    Access access =
        new Access(
            ownerToken,
            identities,
            config.provider().isPresent(),
            config.roles(),
            sessions,
            new RateLimiter(process.clock()));
    Layout layout = new Layout(backend, access, sessions);
    SignInPages signIn = new SignInPages(layout, access, sessions, config);
    HttpListener listener =
        HttpListener.start(
            address,
            certificate,
            routes -> {
              routes.before(context ->
                  context
                      .header("Content-Security-Policy", POLICY)
                      .header("X-Content-Type-Options", "nosniff")
                      .header("Referrer-Policy", "same-origin")
                      .header("Cache-Control", "no-store"));
              routes.get(
                  "/postern.css",
                  context -> context.contentType("text/css").result(Pages.stylesheet()));
              new ConsoleApi(backend, access).addTo(routes);
              signIn.addTo(routes);
              config
                  .provider()
                  .ifPresent(provider ->
                      new ProviderSignIn(
                              provider.in(process.environment()),
                              config.url().orElseThrow(),
                              signIns,
                              signIn,
                              ProxyChooser.from(process.environment()),
                              process.clock())
                          .addTo(routes));
              new QueuePages(layout, backend, confirmations).addTo(routes);
              new ItemPages(layout, backend).addTo(routes);
              new JobPages(layout, backend).addTo(routes);
              new LedgerPages(layout, backend).addTo(routes);
              new RunnerPages(layout, backend).addTo(routes);
              Rest.onError(
                  routes,
                  (context, status) -> {
                    if (context.path().startsWith("/v1/")) {
                      Rest.problem(context, status);
                    } else if (status.getCode() == Status.Code.UNAUTHENTICATED) {
                      signIn.ask(context, status);
                    } else {
                      layout.explain(context, status);
                    }
                  });
            });
    parts.register(listener::close);
    return listener;
  }

  /** So that a certificate can be renewed with no restart. */
  public void reloadCertificate() throws IOException {
    if (exposed.isPresent() && config.certificate().isPresent()) {
      exposed.get().present(config.certificate().get().get());
    }
  }

  @Override
  public void close() throws IOException {
    parts.close();
  }
}
