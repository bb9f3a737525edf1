package dev.postern.controller.sandbox.local;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the system's programs need to read, and which of their settings hold a credential. */
final class SystemFiles {
  private static final List<String> PROGRAMS =
      List.of(
          "/usr",
          "/bin",
          "/sbin",
          "/lib",
          "/lib32",
          "/lib64",
          "/nix/store",
          "/home/linuxbrew/.linuxbrew/Cellar",
          "/home/linuxbrew/.linuxbrew/opt",
          "/var/lib/gems",
          "/var/lib/texmf",
          "/var/lib/ghostscript",
          "/var/cache/fontconfig");

  /**
   * By name, since /etc also holds keys and passwords that the runner's user may be able to read.
   */
  private static final Pattern SETTINGS =
      Pattern.compile(
          "alternatives|ca-certificates|crypto-policies|debian_version|gnutls|ld\\.so\\..*|.*-release"
              + "|gai\\.conf|host\\.conf|hostname|hosts|netconfig|networks|nsswitch\\.conf|protocols|resolv\\.conf|rpc|services"
              + "|fonts|locale\\.(alias|conf)|magic(\\.mime)?|mime\\.types|papersize|shells|terminfo|timezone"
              + "|ant\\.conf|chromium\\.d|ghostscript|groff|groovy|ImageMagick-\\d|java.*|mono|perl|python.*|sgml|texmf|xml");

  /** Out of directories that hold more. */
  private static final List<String> PARTS =
      List.of(
          "/etc/ssl/certs",
          "/etc/ssl/cert.pem",
          "/etc/ssl/openssl.cnf",
          "/etc/pki/ca-trust",
          "/etc/pki/java",
          "/etc/pki/tls/certs",
          "/etc/pki/tls/openssl.cnf",
          "/etc/default/locale",
          "/etc/m2.conf",
          "/etc/maven/logging",
          "/etc/maven/m2.conf",
          "/etc/maven/toolchains.xml",
          "/etc/nginx/fastcgi_params",
          "/etc/nginx/mime.types",
          "/etc/R/Makeconf",
          "/etc/R/Renviron",
          "/etc/R/ldpaths");

  /** In an installation, where its owner may have put a password. */
  private static final List<String> OWN_SETTINGS =
      List.of("conf/settings.xml", "etc/npmrc", "etc/gemrc", "pip.conf", ".condarc");

  private static final Pattern COMMENT = Pattern.compile("(?s:<!--.*?-->)|(?m:^[ \\t]*[;#].*)");
  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(?i)(pass(word|wd|phrase)?|_pw|secret|token|auth|licen[cs]e|key)[ \\t]*[=:][ \\t\"']*[^\\s\"']"
              + "|<(server|proxy|properties)>|://[^/\\s]+@");

  private SystemFiles() {}

  /** Some may not exist. */
  static List<Path> readable() throws IOException {
    List<Path> paths = new ArrayList<>();
    Stream.concat(PROGRAMS.stream(), PARTS.stream()).map(Path::of).forEach(paths::add);
    Directories.list(Path.of("/etc")).stream()
        .filter(path -> SETTINGS.matcher(String.valueOf(path.getFileName())).matches())
        .forEach(paths::add);
    settingsOfPhpAndMaven().stream().filter(file -> !mayHoldCredential(file)).forEach(paths::add);
    return paths;
  }

  /**
   * Debian's PHP loads even its standard extensions by these. Those of its servers are left out.
   */
  private static List<Path> settingsOfPhpAndMaven() throws IOException {
    List<Path> files =
        new ArrayList<>(List.of(Path.of("/etc/maven/settings.xml"), Path.of("/etc/php.ini")));
    files.addAll(within(Path.of("/etc/php.d")));
    for (Path version : within(Path.of("/etc/php"))) {
      files.add(version.resolve("cli/php.ini"));
      files.addAll(within(version.resolve("cli/conf.d")));
    }
    return files;
  }

  /** The files in these installations that have to be covered. */
  static List<Path> credentialsIn(Collection<Path> installations) {
    return installations.stream()
        .flatMap(installation -> OWN_SETTINGS.stream().map(installation::resolve))
        .filter(file -> Files.isRegularFile(file) && mayHoldCredential(file))
        .toList();
  }

  private static boolean mayHoldCredential(Path file) {
    try {
      return CREDENTIAL
          .matcher(COMMENT.matcher(Files.readString(file, ISO_8859_1)).replaceAll(""))
          .find();
    } catch (IOException _) {
      return true;
    }
  }

  /** Nothing for what cannot be listed. */
  static List<Path> within(Path directory) throws IOException {
    return Files.isDirectory(directory) && Files.isReadable(directory)
        ? Directories.list(directory)
        : List.of();
  }
}
