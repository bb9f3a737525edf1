package dev.postern.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Ascii;
import dev.postern.support.network.PackageUrl;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Scanner;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** The digest that a registry states for a file, and how to read it from each kind of metadata. */
record StatedDigest(String algorithm, String hex) {
  private static final Map<Integer, String> BY_LENGTH =
      Map.of(40, "SHA-1", 64, "SHA-256", 128, "SHA-512");
  private static final Pattern HEX = Pattern.compile("\\b\\p{XDigit}{40,128}\\b");
  private static final Pattern INTEGRITY = Pattern.compile("sha512-([A-Za-z0-9+/]{86})==");
  private static final Pattern LINK = Pattern.compile("(?i)href\\s*=\\s*[\"']?([^\"'\\s>]+)");
  private static final int MAX_CHECKSUM_BYTES = 1024;
  private static final JsonFactory JSON = new JsonFactory();

  /** A file as its package's metadata has it. {@code link} may be relative. */
  record Listed(String link, Optional<StatedDigest> digest) {}

  /** The first digest in hexadecimal that the text has. */
  static Optional<StatedDigest> in(String text) {
    return HEX.matcher(text)
        .results()
        .map(MatchResult::group)
        .flatMap(hex ->
            Optional.ofNullable(BY_LENGTH.get(hex.length()))
                .map(algorithm -> new StatedDigest(algorithm, Ascii.toLowerCase(hex)))
                .stream())
        .findFirst();
  }

  /** As Maven repositories send it with a file. */
  static Optional<StatedDigest> inHeaders(Function<String, Optional<String>> header) {
    return header
        .apply("x-checksum-sha256")
        .or(() -> header.apply("x-checksum-sha1"))
        .flatMap(StatedDigest::in);
  }

  static Optional<StatedDigest> inChecksumFile(InputStream file) throws IOException {
    return in(new String(file.readNBytes(MAX_CHECKSUM_BYTES), ISO_8859_1));
  }

  /** From the document of an npm package, or of one of its versions. */
  static Optional<Listed> inNpmMetadata(InputStream json, String fileName) throws IOException {
    try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), json)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token == JsonToken.START_OBJECT && "dist".equals(parser.currentName())) {
          Map<String, String> dist = texts(parser);
          String link = dist.getOrDefault("tarball", "");
          if (fileName(link).equals(fileName)) {
            return Optional.of(
                new Listed(
                    link,
                    integrity(dist.getOrDefault("integrity", ""))
                        .or(() -> in(dist.getOrDefault("shasum", "")))));
          }
        }
      }
      return Optional.empty();
    } catch (JacksonException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      return Optional.empty();
    }
  }

  private static Map<String, String> texts(JsonParser object) {
    Map<String, String> texts = new HashMap<>();
    while (object.nextToken() == JsonToken.PROPERTY_NAME) {
      String name = object.currentName();
      if (object.nextToken() == JsonToken.VALUE_STRING
          && name.matches("tarball|integrity|shasum")) {
        texts.put(name, object.getString());
      }
      object.skipChildren();
    }
    return texts;
  }

  private static Optional<StatedDigest> integrity(String text) {
    Matcher sha512 = INTEGRITY.matcher(text);
    return sha512.find()
        ? in(HexFormat.of().formatHex(Base64.getDecoder().decode(sha512.group(1))))
        : Optional.empty();
  }

  /** From a project's page of a Python index. */
  static Optional<Listed> inPythonPage(InputStream html, String fileName) throws IOException {
    Scanner tags = new Scanner(html, ISO_8859_1).useDelimiter("<");
    while (tags.hasNext()) {
      Matcher link = LINK.matcher(tags.next());
      if (link.find() && fileName(link.group(1)).equals(fileName)) {
        int fragment = link.group(1).indexOf('#');
        return Optional.of(
            new Listed(
                link.group(1),
                fragment < 0 ? Optional.empty() : in(link.group(1).substring(fragment))));
      }
    }
    if (tags.ioException() != null) {
      throw tags.ioException();
    }
    return Optional.empty();
  }

  static String fileName(String link) {
    String path = link.split("[?#]", 2)[0];
    String decoded = PackageUrl.decoded(path).orElse(path);
    return decoded.substring(decoded.lastIndexOf('/') + 1);
  }

  MessageDigest start() {
    try {
      return MessageDigest.getInstance(algorithm);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  boolean matches(MessageDigest ofFile) {
    return HexFormat.of().formatHex(ofFile.digest()).equals(hex);
  }
}
