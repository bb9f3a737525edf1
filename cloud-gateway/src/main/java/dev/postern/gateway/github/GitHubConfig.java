package dev.postern.gateway.github;

import dev.postern.support.Addresses;
import dev.postern.support.config.Section;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.pki.Pem;
import java.net.URI;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;

/**
 * The "github" section of gateway.conf.
 *
 * @param web where repositories are cloned from
 */
public record GitHubConfig(
    URI web,
    URI api,
    String appId,
    PrivateKey key,
    String webhookSecret,
    List<X509Certificate> authorities) {
  private static final URI PUBLIC = URI.create("https://github.com");
  private static final int SHORTEST_SECRET = 16;

  public static Optional<GitHubConfig> from(Section section) {
    if (section
        .only("url", "api", "appId", "privateKey", "webhookSecret", "authority")
        .keys()
        .isEmpty()) {
      return Optional.empty();
    }
    URI web = section.parsed("url", Addresses::parseUrl).orElse(PUBLIC);
    PrivateKey key = Pem.privateKey(section.requiredPath("privateKey"));
    if (!key.getAlgorithm().equals("RSA")) {
      throw section.problem("privateKey", "must be the RSA key that GitHub made for the App");
    }
    String secret = section.randomSecret("webhookSecret", SHORTEST_SECRET);
    return Optional.of(
        new GitHubConfig(
            web,
            section.parsed("api", Addresses::parseUrl).orElse(apiOf(web)),
            section.text("appId").strip(),
            key,
            secret,
            section.path("authority").map(Pem::certificates).orElse(List.of())));
  }

  private static URI apiOf(URI web) {
    return URI.create(
        web.equals(PUBLIC) || web.getHost().endsWith(".ghe.com")
            ? "https://api." + web.getHost()
            : web + "/api/v3");
  }

  /** OWNER/NAME, if the URL is of a repository on this GitHub. */
  Optional<String> repositoryAt(String url) {
    RepositoryUrl parsed = RepositoryUrl.parse(url);
    return Optional.of(parsed.path())
        .filter(path ->
            parsed.origin().equals(RepositoryUrl.parse(web + "/").origin())
                && path.matches("/[\\w-]+/[\\w.-]+"))
        .map(path -> path.substring(1));
  }

  @Override
  public String toString() {
    return "GitHubConfig[" + web + "]";
  }
}
