package dev.postern.agent.browser.review;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FrontierTest {
  private static List<String> order(List<String> skipped, Frontier.Anchor... anchors) {
    Frontier frontier = new Frontier("/", skipped);
    frontier.add(List.of(anchors), "/");
    List<String> paths = new ArrayList<>();
    while (frontier.waiting() > 0) {
      paths.add(frontier.next().orElseThrow().path());
    }
    return paths;
  }

  private static List<String> order(String... paths) {
    return order(
        List.of(),
        Stream.of(paths)
            .map(path -> new Frontier.Anchor(path, ""))
            .toArray(Frontier.Anchor[]::new));
  }

  @ParameterizedTest
  @CsvSource({
    "/items/12/, /items/N",
    "/items/12-green-tea, /items/N",
    "/items/12.html, /items/N",
    "/blog/2025-03-01-news, /blog/2025-03-01-news",
    "/orders/3f2b8c1e-0a4d-4c55-9d1e-7a6b5c4d3e2f/edit, /orders/N/edit",
    "/list?sort=name&page=2&utm_source=x, /list?page=N&sort=name",
    "/api/v2#top, /api/v2",
    "/#/users/7, /#/users/N",
    "/#/, /",
    "/index.html, /"
  })
  void idsMakeNoNewPattern(String path, String pattern) {
    assertThat(Frontier.patternOf(path)).isEqualTo(pattern);
  }

  @Test
  void oneOfEachPatternIsOpenedWhateverTheirOrder() {
    assertThat(order("/items/03", "/#top", "/items/1", "/about#team", "/items/2", "/about"))
        .containsExactly("/items/1", "/about");
  }

  @Test
  void manyPagesOfOneParentDoNotCrowdOutTheRest() {
    assertThat(order("/posts/a", "/posts/b", "/posts/c", "/posts/d", "/about"))
        .containsExactly("/posts/a", "/posts/b", "/posts/c", "/about", "/posts/d");
  }

  @ParameterizedTest
  @CsvSource({
    "/logout, ''",
    "/users/sign_out, ''",
    "/?action=userLogout, ''",
    "/bye, Sign out",
    "/tschuess, Abmelden",
    "/items/1/delete, ''",
    "/deleteItem?id=1, ''",
    "/items/1/x, Remove it",
    "/x?op=2, × Delete",
    "/cart/clear, ''",
    "/session/end, ''",
    "/x/1, Eintrag löschen",
    "/caf%C3%A9/menu, Menu",
    "/terms.pdf, Terms",
    "/admin/jobs, Jobs"
  })
  void aLinkThatSignsOutOrChangesDataIsLeft(String path, String text) {
    assertThat(
            order(
                List.of("/admin/*", "/café"),
                new Frontier.Anchor(path, text),
                new Frontier.Anchor("/catalog-offers", "Design outlet"),
                new Frontier.Anchor("/administration", "Delivery"),
                new Frontier.Anchor("/how-to-delete-account", "Help")))
        .containsExactly("/catalog-offers", "/administration", "/how-to-delete-account");
  }
}
