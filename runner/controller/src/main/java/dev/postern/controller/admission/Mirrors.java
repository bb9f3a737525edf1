package dev.postern.controller.admission;

import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import dev.postern.proto.agent.Registries;
import dev.postern.proto.agent.Registry;
import dev.postern.support.config.Section;
import dev.postern.support.network.HostRule;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** A profile's "registries" section, by the name of the field of {@link Registries}. */
public record Mirrors(Map<String, Mirror> byKind) {
  private static final Pattern URL =
      Pattern.compile(
          "https?://(?:[A-Za-z0-9][A-Za-z0-9.-]*|\\[[0-9a-fA-F:]+])(?::\\d{1,5})?(?:/[\\w.~/@+=:,%-]*)?");

  /** Without a user name, the secret is a bearer token. */
  record Mirror(String url, String username, Optional<SecretSource> secret) {}

  public static boolean isUrl(String text) {
    return URL.matcher(text).matches() && !text.matches(".*%(?!\\p{XDigit}{2}).*");
  }

  static Mirrors from(Section section, Path mounted) {
    return new Mirrors(
        Maps.toMap(
            section.only("npm", "pypi", "maven", "go").keys(),
            kind -> mirror(kind, section.section(kind), mounted)));
  }

  private static Mirror mirror(String kind, Section section, Path mounted) {
    section.only(
        kind.equals("npm")
            ? new String[] {"url", "username", "password", "token"}
            : new String[] {"url", "username", "password"});
    if (!isUrl(section.text("url"))) {
      throw section.problem("url", "must be an http or https URL with no password or query in it");
    }
    if (section.has("username") != section.has("password")
        || (section.has("token") && section.has("password"))) {
      throw section.problem(
          "url",
          "needs both username and password beside it, or neither"
              + (kind.equals("npm") ? ", or a token alone" : ""));
    }
    return new Mirror(
        section.text("url").replaceFirst("/*$", "/"),
        section.optionalText("username").orElse(""),
        SecretSource.from(section, section.has("token") ? "token" : "password", mounted));
  }

  List<HostRule> hosts() {
    return byKind.values().stream()
        .map(Mirror::url)
        .map(url ->
            HostRule.exactly(
                HostAndPort.fromString(URI.create(url).getAuthority())
                    .withDefaultPort(url.startsWith("https:") ? 443 : 80)))
        .toList();
  }

  Registries read(Map<String, String> environment) {
    Registries.Builder registries = Registries.newBuilder();
    byKind.forEach((kind, mirror) ->
        registries.setField(
            Registries.getDescriptor().findFieldByName(kind),
            Registry.newBuilder()
                .setUrl(mirror.url())
                .setUsername(mirror.username())
                .setSecret(mirror.secret().map(source -> source.word(environment)).orElse(""))
                .build()));
    return registries.build();
  }
}
