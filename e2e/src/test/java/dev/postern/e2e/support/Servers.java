package dev.postern.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Real servers, each of which is returned once it listens. */
public final class Servers {
  private Servers() {}

  public static Shell.Running start(Path directory, String host, int port, Object... command)
      throws IOException {
    Shell.Running server = Shell.start(Files.createDirectories(directory), Map.of(), command);
    Shell.eventually()
        .failFast(() -> assertThat(server.process().isAlive()).as(server.err()).isTrue())
        .ignoreExceptions()
        .untilAsserted(() -> new Socket(host, port).close());
    return server;
  }

  /**
   * {@code servers} is the inside of the http block, and {@code port} is one that it listens on.
   */
  public static Shell.Running nginx(Path directory, String host, int port, String servers)
      throws IOException {
    Path settings =
        Files.writeString(
            Files.createDirectories(directory).resolve("nginx.conf"),
            """
            user root; daemon off; master_process off; pid nginx.pid; events {}
            http {
              access_log access.log; client_max_body_size 0; proxy_buffering off; proxy_request_buffering off; proxy_http_version 1.1;
              client_body_temp_path t1; proxy_temp_path t2; fastcgi_temp_path t3; uwsgi_temp_path t4; scgi_temp_path t5;
              %s
            }
            """
                .formatted(servers));
    return start(directory, host, port, "nginx", "-p", directory, "-e", "stderr", "-c", settings);
  }

  /**
   * A proxy for the user ada with the password p@ss. Only it knows these names, which are all
   * loopback.
   */
  public static Shell.Running squid(Path directory, int port, String names) throws Exception {
    Files.writeString(directory.resolve("hosts"), "127.0.0.1 " + names + "\n");
    Files.writeString(
        directory.resolve("passwords"),
        "ada:" + Shell.run(directory, "openssl", "passwd", "-6", "p@ss") + "\n");
    Files.writeString(
        directory.resolve("squid.conf"),
        """
        http_port 127.0.0.1:%d
        hosts_file %2$s/hosts
        dns_nameservers 127.0.0.1
        auth_param basic program /usr/lib/squid/basic_ncsa_auth %2$s/passwords
        acl known proxy_auth REQUIRED
        http_access allow known
        http_access deny all
        cache_log /dev/null
        access_log none
        pid_filename none
        pinger_enable off
        shutdown_lifetime 0 seconds
        """
            .formatted(port, directory));
    // Squid gives up root, and must still read these files.
    assertThat(directory.toFile().setExecutable(true, false)).isTrue();
    return start(
        directory,
        "127.0.0.1",
        port,
        "squid",
        "-N",
        "-d1",
        "-n",
        "postern" + port,
        "-f",
        "squid.conf");
  }

  /** With a bucket named caches, and the keys postern and s3-secret. */
  public static Shell.Running s3(Path directory, String host, int port) throws IOException {
    Shell.Running server =
        start(
            directory,
            host,
            port,
            "env",
            "S3_ADDRESS=" + host,
            Shell.CHECKOUT.resolve("scripts/test-server"),
            "s3",
            directory,
            port,
            Shell.freePorts(7));
    Shell.eventually()
        .untilAsserted(
            () -> curlS3(directory, "-X", "PUT", "http://" + host + ":" + port + "/caches"));
    return server;
  }

  /** Runs curl with the keys of {@link #s3}. */
  public static void curlS3(Path directory, String... arguments) throws Exception {
    Shell.run(
        directory,
        "curl",
        "-fsS",
        "--noproxy",
        "*",
        "--aws-sigv4",
        "aws:amz:us-east-1:s3",
        "-u",
        "postern:s3-secret",
        arguments);
  }
}
