package dev.postern.e2e.support;

import java.nio.file.Files;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * A shop with no postern.yaml. Its branch "spring" has a change of each kind, and main has moved on
 * since.
 */
public final class ChangingShop {
  /** As "page kind". */
  public static final List<String> CHANGES =
      List.of(
          "/ content",
          "/ look",
          "/about error",
          "/gifts added",
          "/offers removed",
          "/offers error");

  private ChangingShop() {}

  public static Repo at(Repo repo) throws Exception {
    String shop =
        Files.readString(Shell.CHECKOUT.resolve("e2e/src/test/resources/changes/shop.js"));
    repo.write("package.json", "{ \"scripts\": { \"start\": \"node shop.js\" } }")
        .write("shop.js", shop)
        .commit();
    repo.git("checkout", "--quiet", "-b", "spring");
    repo.write(
            "shop.js",
            shop.replace("'3.90'", "'4,40'")
                .replace("#d0a23c", "#7d5ba6")
                .replace(
                    "since 1921.</p>", "since 1921.</p><script>console.error(`No map`)</script>")
                .replace("</ul>`]", "</ul><p><a href=\"/gifts\">Gift boxes</a></p>`]")
                .replace("'/offers': () => ['Offers'", "'/gifts': () => ['Gift boxes'"))
        .commit();
    repo.git("checkout", "--quiet", "main");
    repo.write("shop.js", shop.replace("since 1921", "since 1911")).commit();
    return repo;
  }

  public static List<String> changes(JsonNode result) {
    return result
        .path("changes")
        .valueStream()
        .map(change -> change.path("page").asString("") + " " + change.get("kind").asString())
        .toList();
  }
}
