package dev.postern.support.config;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigIncluderClasspath;
import com.typesafe.config.ConfigIncluderFile;
import com.typesafe.config.ConfigIncluderURL;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import dev.postern.support.InvalidInputException;
import dev.postern.support.storage.TextFiles;
import java.io.File;
import java.net.URL;
import java.nio.file.Path;

/**
 * Includes files and nothing else. The library's own includer fetches URLs, and passes over a
 * missing file in silence, which could drop a rule that denies.
 */
record FileIncluder(Path directory, int depth)
    implements ConfigIncluder, ConfigIncluderFile, ConfigIncluderURL, ConfigIncluderClasspath {
  private static final int MAX_DEPTH = 8;
  private static final int MAX_BYTES = 4 << 20;

  Config parse(String name, String text) {
    return ConfigFactory.parseString(
        text.replaceAll("\r\n?", "\n"),
        ConfigParseOptions.defaults()
            .setSyntax(ConfigSyntax.CONF)
            .setOriginDescription(name)
            .setIncluder(this));
  }

  @Override
  public ConfigObject include(ConfigIncludeContext context, String name) {
    if (name.contains("://")) {
      throw notAFile();
    }
    Path file = directory.resolve(name);
    if (depth == MAX_DEPTH) {
      throw new InvalidInputException(file + ": includes nest more than " + MAX_DEPTH + " deep");
    }
    return new FileIncluder(requireNonNull(file.toAbsolutePath().getParent()), depth + 1)
        .parse(file.toString(), TextFiles.read(file, MAX_BYTES))
        .root();
  }

  @Override
  public ConfigObject includeFile(ConfigIncludeContext context, File file) {
    return include(context, file.getPath());
  }

  @Override
  public ConfigObject includeURL(ConfigIncludeContext context, URL url) {
    throw notAFile();
  }

  @Override
  public ConfigObject includeResources(ConfigIncludeContext context, String name) {
    throw notAFile();
  }

  @Override
  public ConfigIncluder withFallback(ConfigIncluder fallback) {
    return this;
  }

  private static InvalidInputException notAFile() {
    return new InvalidInputException(
        "only files can be included, not URLs or class path resources");
  }
}
