package dev.postern.agent.browser.access;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.browser.driver.PageMessages;
import dev.postern.agent.browser.driver.PlaywrightErrors;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.masking.Redactor;
import dev.postern.support.job.Secrets;
import dev.postern.support.masking.Masker;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The elements that the policy covers. Whatever text they have held counts as a secret from then
 * on, so the gate masks it wherever it is quoted. Any thread may use it.
 */
public final class CoveredElements {
  private static final String TEXTS = Scripts.read(CoveredElements.class, "texts.js");
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]++(?:[.,]\\p{N}++)*+");
  private static final Pattern NUMBER = Pattern.compile("\\d(?:[\\d.,'’ -]{0,40}\\d)?");
  private static final Pattern DECIMALS = Pattern.compile("[.,](\\d{1,2})$");
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

  private final List<String> selectors;
  private final SeenSecrets seen;
  private final Redactor redactor;

  /** Too short for the gate to search for, so they are masked here, as whole words. */
  private final Set<String> shortWords = ConcurrentHashMap.newKeySet();

  private volatile boolean invalidSelector;

  public CoveredElements(List<String> selectors, SeenSecrets seen, Redactor redactor) {
    this.selectors = selectors;
    this.seen = seen;
    this.redactor = redactor;
  }

  public List<String> selectors() {
    return selectors;
  }

  /** Pages report each covered text as it appears, since it may be gone when the step ends. */
  public void watch(BrowserContext context) {
    if (selectors.isEmpty()) {
      return;
    }
    Scripts.runFirst(
        context,
        Scripts.read(CoveredElements.class, "covered.js"),
        Scripts.literal(selectors),
        TEXTS,
        PageMessages.listen(
            context, "covered", texts -> Splitter.on('\0').split(texts).forEach(this::learn)),
        PageMessages.listen(context, "invalid-selector", _ -> invalidSelector = true));
  }

  /** Learns the text that these covered elements hold now. */
  public void read(Locator elements) {
    try {
      if (elements.evaluateAll("all => all.flatMap(" + TEXTS + ")") instanceof List<?> texts) {
        texts.forEach(text -> learn(String.valueOf(text)));
      }
    } catch (PlaywrightException e) {
      invalidSelector |= PlaywrightErrors.isFaultOfStep(e);
      throw e;
    }
  }

  public List<Locator> locators(List<Frame> frames) {
    List<Locator> locators = new ArrayList<>();
    for (Frame frame : frames) {
      selectors.forEach(selector -> locators.add(frame.locator("css=" + selector)));
    }
    return locators;
  }

  /** A page's text without the covered words that the gate would pass over. */
  public String hide(String text) {
    if (invalidSelector) {
      return "[withheld: a selector that the runner's policy covers is not valid CSS]";
    }
    // Secrets first, since a short word may be part of one.
    return shortWords.isEmpty()
        ? text
        : WORD.matcher(redactor.mask(text))
            .replaceAll(word ->
                shortWords.contains(word.group().toLowerCase(Locale.ROOT))
                    ? Masker.MARK
                    : word.group());
  }

  private void learn(String shown) {
    String text = CharMatcher.whitespace().trimAndCollapseFrom(shown, ' ');
    add(text);
    // What follows a label, and each number, since a log has them without the page's wording.
    add(text.substring(text.indexOf(": ") + 1).strip());
    NUMBER.matcher(text).results().forEach(number -> learnNumber(number.group()));
  }

  /** 1,234.50 is also 1234.50, 1234.5 and 123450. */
  private void learnNumber(String shown) {
    List<String> spellings = new ArrayList<>(List.of(shown, DIGIT.retainFrom(shown)));
    Matcher decimals = DECIMALS.matcher(shown);
    if (decimals.find()) {
      String plain =
          DIGIT.retainFrom(shown.substring(0, decimals.start())) + "." + decimals.group(1);
      spellings.addAll(List.of(plain, plain.replaceFirst("\\.0+$|0$", "")));
    }
    spellings.forEach(this::add);
  }

  private void add(String text) {
    if (text.length() >= Secrets.MIN_LENGTH) {
      seen.covered(text);
    } else {
      WORD.matcher(text.toLowerCase(Locale.ROOT))
          .results()
          .forEach(word -> shortWords.add(word.group()));
    }
  }
}
