package dev.postern.support.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import dev.postern.proto.egress.PackageRegistry;
import java.net.URLDecoder;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a URL means at a registry.
 *
 * @param below whether it lies below the registry's URL. A file may also lie beside that URL.
 * @param name of the package, as the registry lists it
 * @param version empty if the URL does not say
 * @param immutable true for a file of a release, and false for what may change
 */
public record PackageUrl(
    PackageRegistry registry,
    HttpUrl url,
    boolean below,
    String name,
    String version,
    boolean immutable) {
  /** What a server might read as another path than the one that was judged. */
  private static final Pattern AMBIGUOUS = Pattern.compile("/\\.\\.?(/|$)|//|[^!-~]|[\\\\;%?#]");

  private static final String NPM_NAME = "(?<name>(?:@[^/]+/)?[^/@]+)";

  /** Registries keep accounts and tokens below the same URL, so only these forms are packages. */
  private static final Pattern NPM_METADATA =
      Pattern.compile(
          "(?!-/)"
              + NPM_NAME
              + "(?:/(?:\\d[^/]*|latest))?|-/npm/v1/keys|-/package/(?:@[^/]+/)?[^/]+/dist-tags");

  private static final Pattern NPM_FILE =
      Pattern.compile(
          "/(?<name>(?:@[^/]+/)?(?<bare>[^/@]+))/-/(?:@[^/]+/)?\\k<bare>-(?<version>[^/]+)\\.tgz$");

  /** As GitHub's registry names a tarball. */
  private static final Pattern NPM_DOWNLOAD =
      Pattern.compile("download/" + NPM_NAME + "/(?<version>\\d[^/]*)/\\p{XDigit}+");

  private static final Pattern PYPI_FILE =
      Pattern.compile(
          "/(?<name>[\\w.-]+?)-(?<version>\\d[^/-]*)(?:(?:-[^/-]+){3,4}\\.whl|\\.tar\\.gz|\\.tar\\.bz2|\\.zip)(?:\\.metadata)?$");
  private static final Pattern MAVEN_FILE =
      Pattern.compile(
          "(?<group>.+)/(?<artifact>[^/]+)/(?<version>[^/]+)/(?!maven-metadata\\.xml)\\k<artifact>-[^/]+");
  private static final Pattern GO_FILE =
      Pattern.compile("(?<name>.+)/@v/(?<version>v\\d+\\.\\d+\\.\\d+[^/]*)\\.(?:info|mod|zip)");

  /** Empty for a URL that is no package's. Of several registries, the nearest one has it. */
  public static Optional<PackageUrl> of(List<PackageRegistry> registries, HttpUrl url) {
    String origin = url.origin();
    return decoded(url.path())
        .filter(path -> !AMBIGUOUS.matcher(path).find())
        .flatMap(path ->
            registries.stream()
                .filter(registry -> registry.getOrigin().equals(origin))
                .flatMap(registry -> at(registry, url, path).stream())
                .max(
                    Comparator.comparingInt(
                        found -> found.below() ? found.registry().getUrl().length() : 0)));
  }

  /** Empty if an escape is broken. */
  public static Optional<String> decoded(String path) {
    try {
      return Optional.of(URLDecoder.decode(path.replace("+", "%2B"), UTF_8));
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  private static Optional<PackageUrl> at(PackageRegistry registry, HttpUrl url, String path) {
    Optional<String> rest =
        HttpUrl.parse(registry.getUrl())
            .filter(base -> base.origin().equals(registry.getOrigin()))
            .flatMap(base -> decoded(base.path()))
            .filter(path::startsWith)
            .map(base -> path.substring(base.length()));
    Optional<Meaning> meaning =
        switch (registry.getEcosystem()) {
          case ECOSYSTEM_NPM -> file(NPM_FILE, path).or(() -> rest.flatMap(PackageUrl::npm));
          case ECOSYSTEM_PYPI -> file(PYPI_FILE, path).or(() -> rest.map(PackageUrl::metadata));
          case ECOSYSTEM_MAVEN -> rest.map(PackageUrl::maven);
          case ECOSYSTEM_GO -> rest.map(PackageUrl::go);
          case ECOSYSTEM_UNSPECIFIED, UNRECOGNIZED -> Optional.empty();
        };
    return meaning.map(found ->
        new PackageUrl(
            registry, url, rest.isPresent(), found.name(), found.version(), found.immutable()));
  }

  private record Meaning(String name, String version, boolean immutable) {}

  private static Optional<Meaning> file(Pattern form, String path) {
    Matcher file = form.matcher(path);
    return file.find() ? Optional.of(release(file)) : Optional.empty();
  }

  private static Meaning release(Matcher file) {
    return new Meaning(file.group("name"), file.group("version"), true);
  }

  private static Meaning metadata(String name) {
    return new Meaning(name.endsWith("/") ? name.substring(0, name.length() - 1) : name, "", false);
  }

  private static Optional<Meaning> npm(String rest) {
    Matcher download = NPM_DOWNLOAD.matcher(rest);
    return download.matches()
        ? Optional.of(release(download))
        : Optional.of(rest).filter(NPM_METADATA.asMatchPredicate()).map(PackageUrl::metadata);
  }

  private static Meaning maven(String rest) {
    Matcher file = MAVEN_FILE.matcher(rest);
    return file.matches()
        ? new Meaning(
            file.group("group").replace('/', '.') + ":" + file.group("artifact"),
            file.group("version"),
            !file.group("version").endsWith("SNAPSHOT"))
        : metadata(rest);
  }

  private static Meaning go(String rest) {
    Matcher file = GO_FILE.matcher(rest);
    return file.matches() ? release(file) : metadata(rest);
  }

  /** For messages. */
  public String label() {
    return Ascii.truncate(version.isEmpty() ? name : name + "@" + version, 200, "...");
  }
}
