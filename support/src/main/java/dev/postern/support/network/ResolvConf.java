package dev.postern.support.network;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What a pod's resolv.conf says about its cluster. */
public record ResolvConf(List<String> nameservers, List<String> searches) {
  public static ResolvConf read() throws IOException {
    Path file = Path.of("/etc/resolv.conf");
    return parse(Files.exists(file) ? Files.readString(file, ISO_8859_1) : "");
  }

  public static ResolvConf parse(String text) {
    return new ResolvConf(values(text, "nameserver"), values(text, "search"));
  }

  private static List<String> values(String text, String key) {
    return text.lines()
        .map(Splitter.on(CharMatcher.whitespace()).omitEmptyStrings()::splitToList)
        .filter(words -> words.indexOf(key) == 0)
        .flatMap(words -> words.stream().skip(1))
        .toList();
  }

  /** The kubelet gives every pod the search domain svc.DOMAIN. */
  public String clusterDomain() {
    return searches.stream()
        .flatMap(domain -> HostNames.canonical(domain).stream())
        .filter(domain -> domain.startsWith("svc."))
        .map(domain -> domain.substring("svc.".length()))
        .findFirst()
        .orElse("cluster.local");
  }
}
