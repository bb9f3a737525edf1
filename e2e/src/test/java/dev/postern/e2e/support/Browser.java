package dev.postern.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import com.microsoft.playwright.options.ScreenshotCaret;
import com.microsoft.playwright.options.ViewportSize;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Chromium, for Postern's own pages. */
public final class Browser implements AutoCloseable {
  private final Playwright playwright =
      Playwright.create(
          new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));

  public Page newPage() throws Exception {
    return playwright
        .chromium()
        .launch(
            new BrowserType.LaunchOptions()
                .setExecutablePath(
                    Path.of(
                        Shell.run(
                            Shell.CHECKOUT,
                            "sh",
                            "-c",
                            "command -v ${POSTERN_CHROMIUM:-chromium-headless-shell} || command -v chromium || command -v google-chrome"))))
        .newPage();
  }

  /** Another person's page, in a company whose own CA this browser does not have. */
  public static Page ofColleague(Page first) {
    return first
        .context()
        .browser()
        .newPage(new com.microsoft.playwright.Browser.NewPageOptions().setIgnoreHTTPSErrors(true));
  }

  public static Locator button(Page page, String name) {
    return page.getByRole(
        AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name).setExact(true));
  }

  /** A second person's page, with cookies of its own and JavaScript off. */
  public static Page withoutScript(Page first) {
    return first
        .context()
        .browser()
        .newPage(new com.microsoft.playwright.Browser.NewPageOptions().setJavaScriptEnabled(false));
  }

  /**
   * A double click whose first request the server has acted on before the second comes. The page
   * gets only the second answer, as it does for a person, but here without a race.
   */
  public static void clickTwice(Page page, Locator button) {
    page.route(
        _ -> true,
        route -> {
          route.fetch(new Route.FetchOptions().setMaxRedirects(0)).dispose();
          route.resume();
        },
        new Page.RouteOptions().setTimes(1));
    button.click();
    page.waitForLoadState();
  }

  /**
   * Requires no serious axe finding, in light and dark, and that the page fits a phone. It leaves
   * pictures in target/pages.
   */
  public static void inspect(Page page, String name) throws IOException {
    try (InputStream axe = Browser.class.getResourceAsStream("/axe.min.js")) {
      page.evaluate(new String(axe.readAllBytes(), UTF_8) + ";0");
    }
    for (ColorScheme scheme : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
      page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(scheme));
      page.screenshot(
          new Page.ScreenshotOptions()
              .setFullPage(true)
              .setCaret(ScreenshotCaret.INITIAL)
              .setPath(
                  Shell.CHECKOUT.resolve(
                      "target/pages/"
                          + name
                          + (scheme == ColorScheme.DARK ? "-dark.png" : ".png"))));
      assertThat(
              (List<?>)
                  page.evaluate(
                      "axe.run().then(all => all.violations.filter(each => ['serious', 'critical'].includes(each.impact)).map(each => each.id + ' ' + each.nodes[0].html))"))
          .as(name)
          .isEmpty();
    }
    ViewportSize usual = page.viewportSize();
    page.setViewportSize(390, 800);
    page.screenshot(
        new Page.ScreenshotOptions()
            .setFullPage(true)
            .setCaret(ScreenshotCaret.INITIAL)
            .setPath(Shell.CHECKOUT.resolve("target/pages/" + name + "-phone.png")));
    assertThat((Integer) page.evaluate("document.documentElement.scrollWidth"))
        .as(name + " on a phone")
        .isLessThanOrEqualTo(390);
    page.setViewportSize(usual.width, usual.height);
  }

  @Override
  public void close() {
    playwright.close();
  }
}
