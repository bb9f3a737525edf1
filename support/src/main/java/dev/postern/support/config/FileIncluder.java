package dev.postern.support.config;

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
import dev.postern.document.InvalidInputException;
import java.io.File;
import java.net.URL;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Includes files and nothing else. The library's own includer fetches URLs, and passes over a
 * missing file in silence, which could drop a rule that denies.
 */
record FileIncluder(HoconFile file, AtomicInteger includes)
    implements ConfigIncluder, ConfigIncluderFile, ConfigIncluderURL, ConfigIncluderClasspath {
  private static final int MAX_INCLUDES = 200;

  static Config resolve(HoconFile file) {
    try {
      Config parsed = new FileIncluder(file, new AtomicInteger()).parse();
      HoconLimits.checkSubstitutions(file, parsed);
      return parsed.resolve();
    } catch (StackOverflowError _) {
      // The library also recurses for each dot in a key, and each substitution in a chain.
      throw HoconLimits.tooDeep(file);
    }
  }

  private Config parse() {
    HoconLimits.checkNesting(file);
    return ConfigFactory.parseString(
        file.text(),
        ConfigParseOptions.defaults()
            .setSyntax(ConfigSyntax.CONF)
            .setOriginDescription(file.name())
            .setIncluder(this));
  }

  @Override
  public ConfigObject include(ConfigIncludeContext context, String name) {
    if (name.contains("://")) {
      throw notAFile();
    }
    if (includes.incrementAndGet() > MAX_INCLUDES) {
      throw new InvalidInputException(
          file.name() + ": the limit is " + MAX_INCLUDES + " includes in all");
    }
    return new FileIncluder(file.included(name), includes).parse().root();
  }

  @Override
  public ConfigObject includeFile(ConfigIncludeContext context, File included) {
    return include(context, included.getPath());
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
