package dev.postern.agent.browser.access;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.google.gson.stream.JsonReader;
import com.microsoft.playwright.BrowserContext;
import dev.postern.support.Addresses;
import dev.postern.support.job.Secrets;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The credentials that pass through the browser, which nobody could list beforehand. */
public final class SeenSecrets {
  private static final int MAX_CHARACTERS = 512 * 1024;
  private static final Pattern TOKEN =
      Pattern.compile("(?i)(?:token|jwt|secret|key)\"\\s*:\\s*\"([^\"]+)\"");

  @GuardedBy("this")
  private final Set<String> values = new LinkedHashSet<>();

  @GuardedBy("this")
  private long characters;

  /** The browser contexts that may have carried a credential which is not here yet. */
  @GuardedBy("this")
  private int unread;

  @GuardedBy("this")
  private boolean lost;

  @GuardedBy("this")
  private boolean sealed;

  private final Runnable whileComplete;

  /**
   * {@code whileComplete} runs at each last moment at which every credential so far is known, and
   * on demand.
   */
  public SeenSecrets(Runnable whileComplete) {
    this.whileComplete = whileComplete;
  }

  public synchronized void contextOpened() {
    checkState(!sealed, "the job has ended");
    markIfComplete();
    unread++;
  }

  public synchronized void markIfComplete() {
    if (unread == 0 && !lost) {
      whileComplete.run();
    }
  }

  public synchronized void contextRead() {
    unread--;
  }

  public synchronized void headersLost() {
    lost = true;
  }

  /** Lets no more contexts open, and says whether every credential is known. */
  public synchronized boolean seal() {
    sealed = true;
    return unread == 0 && !lost;
  }

  public synchronized List<String> all() {
    return List.copyOf(values);
  }

  /** True when some were left out. */
  public synchronized boolean overflowed() {
    return characters > MAX_CHARACTERS;
  }

  /** The text of an element that the policy covers. */
  void covered(String text) {
    add(text, Secrets.MIN_LENGTH);
  }

  public void password(String value) {
    add(value, Secrets.MIN_LENGTH);
  }

  /** An item of a browser's storage, which is often JSON with the token inside it. */
  public void stored(String value) {
    cookie(value);
    TOKEN.matcher(value).results().forEach(found -> cookie(found.group(1)));
  }

  public void cookies(BrowserContext context) {
    context.cookies().forEach(cookie -> cookie(cookie.value));
  }

  public void header(String name, String value) {
    switch (name.toLowerCase(Locale.ROOT)) {
      case "cookie" -> Splitter.on(';').split(value).forEach(this::pair);
      case "set-cookie" -> value.lines().forEach(line -> pair(line.replaceFirst(";.*", "")));
      case String other when Secrets.HEADERS.contains(other) -> credentials(value);
      default -> {}
    }
  }

  /** Reads every header of a HAR file, which has those of redirects, workers and other tabs too. */
  public void readHar(Path file) throws IOException {
    try (JsonReader json =
        new JsonReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
      read(json, false);
    }
  }

  private void read(JsonReader json, boolean inHeaders) throws IOException {
    switch (json.peek()) {
      case BEGIN_ARRAY -> {
        json.beginArray();
        while (json.hasNext()) {
          read(json, inHeaders);
        }
        json.endArray();
      }
      case BEGIN_OBJECT -> {
        Map<String, String> header = new HashMap<>();
        json.beginObject();
        while (json.hasNext()) {
          String key = json.nextName();
          if (inHeaders && (key.equals("name") || key.equals("value"))) {
            header.put(key, json.nextString());
          } else {
            read(json, key.equals("headers"));
          }
        }
        json.endObject();
        header(header.getOrDefault("name", ""), header.getOrDefault("value", ""));
      }
      default -> json.skipValue();
    }
  }

  private void credentials(String value) {
    String token = value.strip().replaceFirst("^\\w+ +", "");
    add(token, Secrets.MIN_LENGTH);
    if (value.strip().matches("(?i)basic +[a-z0-9+/]+={0,2}")) {
      try {
        password(new String(Base64.getDecoder().decode(token), UTF_8).replaceFirst("^[^:]*:", ""));
      } catch (IllegalArgumentException _) {
        // Not base64 after all, and the token itself is kept.
      }
    }
  }

  private void pair(String nameAndValue) {
    cookie(nameAndValue.substring(nameAndValue.indexOf('=') + 1));
  }

  /** Also as the server reads it, since that is the form that it would log. */
  private void cookie(String value) {
    String bare = value.strip().replaceAll("^\"|\"$", "");
    add(bare, Secrets.MIN_COOKIE_LENGTH);
    add(Addresses.unescape(bare), Secrets.MIN_COOKIE_LENGTH);
  }

  private synchronized void add(String value, int shortest) {
    if (value.length() >= shortest && !values.contains(value)) {
      characters += value.length();
      if (!overflowed()) {
        values.add(value);
      }
    }
  }
}
