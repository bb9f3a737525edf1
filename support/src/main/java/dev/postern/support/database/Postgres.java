package dev.postern.support.database;

import dev.postern.document.InvalidInputException;
import dev.postern.support.Addresses;
import dev.postern.support.ErrorText;
import dev.postern.support.pki.Pem;
import dev.postern.support.pki.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A PostgreSQL database, as the gateway's settings name it.
 *
 * @param authorities trusted beside the default roots, unless the URL has its own sslrootcert
 */
public record Postgres(String url, List<X509Certificate> authorities) {
  private static final Pattern URL =
      Pattern.compile(
          "(?:jdbc:)?postgres(?:ql)?://(?:(?<user>[^:@/]*)(?::(?<password>.*))?@)?(?<rest>[^@/\\s]+/[^\\s]+)");

  /** An error never repeats the URL, which may hold a password. */
  public Postgres {
    url = url.strip();
    if (!URL.matcher(url).matches()) {
      throw new InvalidInputException(
          "must be a URL such as postgresql://USER:PASSWORD@HOST:5432/NAME?sslmode=verify-full");
    }
  }

  DataSource source() throws IOException {
    MatchResult parts = URL.matcher(url).results().findFirst().orElseThrow();
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setConnectTimeout(5);
    source.setSocketTimeout(30);
    source.setTcpKeepAlive(true);
    source.setTargetServerType("primary");
    // The driver would otherwise go on taking a promoted standby for one, for ten seconds.
    source.setHostRecheckSeconds(1);
    try {
      source.setUrl("jdbc:postgresql://" + parts.group("rest"));
    } catch (IllegalArgumentException _) {
      throw new InvalidInputException(
          "the database's URL has a host, a port or an option that is not valid");
    }
    if (source.getSslRootCert() == null) {
      source.setSslRootCert(roots().toString());
    }
    Optional.ofNullable(parts.group("user")).map(Addresses::unescape).ifPresent(source::setUser);
    Optional.ofNullable(parts.group("password"))
        .map(Addresses::unescape)
        .ifPresent(source::setPassword);
    return source;
  }

  /** The driver reads roots only from a file, and knows none of Java's. */
  private Path roots() throws IOException {
    Path own = Path.of(System.getProperty("user.home"), ".postgresql", "root.crt");
    if (authorities.isEmpty() && Files.exists(own)) {
      return own;
    }
    Path file = Files.createTempFile("postern-roots", ".pem");
    file.toFile().deleteOnExit();
    return Files.writeString(
        file,
        Tls.withDefaultRoots(authorities).stream().map(Pem::of).collect(Collectors.joining()));
  }

  static IOException failure(Exception cause) {
    String reason = ErrorText.of(cause);
    return new IOException(
        "cannot use the database: "
            + reason
            + (reason.contains("certification path") || reason.contains("trust anchor")
                ? "; give its CA in the setting authorities"
                : ""));
  }

  @Override
  public String toString() {
    return "PostgreSQL";
  }
}
