package dev.postern.egress;

import com.google.common.base.Ascii;
import com.google.common.io.ByteStreams;
import com.google.common.net.HttpHeaders;
import dev.postern.egress.StatedDigest.Listed;
import dev.postern.proto.egress.PackageGrant;
import dev.postern.proto.egress.PackageRegistry;
import dev.postern.support.network.HttpUrl;
import dev.postern.support.network.PackageUrl;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPInputStream;

/**
 * The registry as one request may see it: with which credentials, and so in which part of the
 * store.
 *
 * @param own the credentials that the tool sent, which replace the profile's
 */
record PackageSource(RegistryClient client, PackageGrant grant, HttpUrl url, Optional<String> own) {
  private static final long MAX_METADATA_BYTES = 128L << 20;
  private static final String PYTHON_METADATA = ".metadata";

  private interface Parser<T> {
    Optional<T> parse(InputStream body) throws IOException;
  }

  /**
   * Equal only for requests that the registry would answer alike. It does not depend on the
   * profile's secrets, so rotating them empties no store.
   */
  String key(Map<String, String> headers) {
    boolean secrets =
        grant.getCertificatesCount() > 0
            || grant.getRegistriesList().stream()
                .filter(registry -> registry.getOrigin().equals(url.origin()))
                .anyMatch(registry -> !registry.getAuthorization().isEmpty());
    return Digests.of(
        String.join(
            "\n",
            grant.getProfile(),
            Boolean.toString(secrets),
            Digests.of(own.orElse("")),
            url.text(),
            Digests.of(headers.getOrDefault(HttpHeaders.ACCEPT, "")),
            headers.getOrDefault(HttpHeaders.ACCEPT_ENCODING, "")));
  }

  /**
   * The Authorization header for a URL on the way. The profile's goes only to packages below their
   * registry's URL, and to {@code vouched}, a file beside it that the registry has listed.
   */
  Optional<String> authorization(HttpUrl next, Optional<PackageUrl> vouched) {
    if (own.isPresent() && next.origin().equals(url.origin())) {
      return own;
    }
    return vouched
        .filter(file -> file.url().equals(next))
        .or(() -> PackageUrl.of(grant.getRegistriesList(), next).filter(PackageUrl::below))
        .map(PackageUrl::registry)
        .map(PackageRegistry::getAuthorization)
        .filter(header -> !header.isEmpty());
  }

  RegistryClient.Answer get(
      Map<String, String> headers, Optional<PackageUrl> vouched, boolean follow, Duration limit)
      throws Refusal, InterruptedException {
    return client.get(
        grant,
        new RegistryClient.Read(url, headers, next -> authorization(next, vouched), follow, limit));
  }

  /**
   * What the registry says of an immutable file. It is asked by the file's own name, so that no
   * other package can speak for the file.
   */
  Optional<Listed> listing(PackageUrl file, Duration limit) throws Refusal, InterruptedException {
    HttpUrl base = HttpUrl.parse(file.registry().getUrl()).orElseThrow();
    String fileName = StatedDigest.fileName(url.path());
    return switch (file.registry().getEcosystem()) {
      case ECOSYSTEM_NPM -> {
        HttpUrl all = base.plus(file.name().replace("/", "%2f"));
        Parser<Listed> parser = json -> StatedDigest.inNpmMetadata(json, fileName);
        // One version's document is far smaller, and not every registry has it.
        Optional<Listed> listed =
            read(all.plus("/" + file.version()), "application/json", limit, parser);
        yield listed.isPresent()
            ? listed
            : read(
                all, "application/vnd.npm.install-v1+json, application/json;q=0.8", limit, parser);
      }
      case ECOSYSTEM_PYPI -> {
        HttpUrl page = base.plus(Ascii.toLowerCase(file.name()).replaceAll("[-_.]+", "-") + "/");
        boolean describes = fileName.endsWith(PYTHON_METADATA);
        String listedName = fileName.replaceFirst("\\.metadata$", "");
        yield read(page, "text/html", limit, html -> StatedDigest.inPythonPage(html, listedName))
            .map(listed ->
                new Listed(
                    page.resolve(listed.link()).map(HttpUrl::toString).orElse("")
                        + (describes ? PYTHON_METADATA : ""),
                    listed.digest().filter(_ -> !describes)));
      }
      case ECOSYSTEM_MAVEN ->
          fileName.matches(".*\\.(sha\\d+|md5|asc)")
              ? Optional.empty()
              : read(url.plus(".sha1"), "*/*", limit, StatedDigest::inChecksumFile)
                  .map(digest -> new Listed(url.toString(), Optional.of(digest)));
      // A module proxy states no digest of a file. Go checks each against go.sum.
      case ECOSYSTEM_GO, ECOSYSTEM_UNSPECIFIED, UNRECOGNIZED -> Optional.empty();
    };
  }

  /** By the path alone, since a registry behind another server may not know its own address. */
  boolean isAt(Listed listed) {
    return HttpUrl.parse(listed.link())
        .flatMap(link -> PackageUrl.decoded(link.path()))
        .equals(PackageUrl.decoded(url.path()));
  }

  /** Empty if the registry does not have it, and refused if the registry cannot say. */
  private <T> Optional<T> read(HttpUrl metadata, String accept, Duration limit, Parser<T> parser)
      throws Refusal, InterruptedException {
    var read =
        new RegistryClient.Read(
            metadata,
            Map.of(HttpHeaders.ACCEPT, accept, HttpHeaders.ACCEPT_ENCODING, "gzip"),
            next -> authorization(next, Optional.empty()),
            true,
            limit);
    try (RegistryClient.Answer answer = client.get(grant, read)) {
      if (isOutage(answer.status())) {
        throw outage(answer.status());
      }
      try {
        boolean compressed =
            answer.header(HttpHeaders.CONTENT_ENCODING).equals(Optional.of("gzip"));
        return answer.status() != 200
            ? Optional.empty()
            : parser.parse(
                ByteStreams.limit(
                    compressed ? new GZIPInputStream(answer, PackageReply.PART_BYTES) : answer,
                    MAX_METADATA_BYTES));
      } catch (IOException e) {
        throw answer.broken(e);
      }
    } catch (Refusal e) {
      // Some registries send what they do not have on to the public one.
      if (e.kind() == Refusal.Kind.BLOCKED) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** A refusal of the credentials is an answer, and no outage. */
  static boolean isOutage(int status) {
    return status >= 500 || List.of(408, 429).contains(status);
  }

  Refusal outage(int status) {
    return new Refusal(Refusal.Kind.UNREACHABLE, "answered " + status).at(url.server());
  }

  @Override
  public String toString() {
    return "PackageSource[" + url + "]";
  }
}
