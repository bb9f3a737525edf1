package dev.postern.agent.browser.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.postern.agent.browser.page.ImageProcessor;
import dev.postern.agent.browser.review.InBrowser;
import dev.postern.document.Labels;
import dev.postern.proto.Finding;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;

/** Screenshots, recordings and comparisons with a design. */
class EvidenceTest extends InBrowser {
  private static final String BOX =
      "<body style='margin:0'><div style='margin:100px;width:200px;height:100px;background:#%s'><p id=clock style='margin:0;width:50px;height:50px;background:#%s'></div>";
  private static final String PLACES =
      """
      <body style='margin:0;height:3000px;font:bold 20px sans-serif'><div style='position:fixed;top:300px;color:#f0f'>ada@corp.example</div>
      <p style='position:absolute;top:2000px'><span style='color:#00f'>4111 1111 1111 1111</span> <span style='color:#f0f'>alan@corp.example</span></p>
      <div style='position:absolute;top:1000px;color:#f0f'>grace@corp.example</div><script>scrollTo(0, 800)</script>\
      """;
  private static final Map<String, String> PAGES =
      Map.of(
          "/",
          "<button style='position:absolute;left:100px;top:100px;width:100px;height:50px' onclick='this.textContent = 2'>One</button>",
          "/long",
          "x".repeat(295) + SECRET,
          "/secret",
          "<body style='margin:0'><p style='margin:0;height:100px'>Key: "
              + SECRET
              + "</p><input style='display:block;height:100px' value='"
              + SECRET
              + "'>"
              + "<input type=password style='display:block;height:100px'><div class=account style='height:100px'></div>",
          "/login",
          """
          <input type=password><script>document.cookie = 'made=set-by-a-script; max-age=1';
          fetch('/', { headers: { Authorization: 'Basic ' + btoa('me:in-a-header') } })</script>\
          """,
          "/design",
          BOX.formatted("00f", "00f"),
          "/clock",
          BOX.formatted("00f", "f00"),
          "/library",
          "<h1>Tea</h1><script>document.cookie = 'only=sent-to-a-library; path=/node_modules'; fetch('/node_modules/a.js').then(() => document.cookie = 'only=; max-age=0; path=/node_modules')</script>",
          "/opener",
          "<button onclick=\"window.open('/popup')\">Open</button>",
          "/popup",
          "<button onclick='window.close()'>Close</button><script>fetch('/node_modules/a.js').then(() => document.body.append('Loaded'))</script>",
          "/green",
          BOX.formatted("080", "080"));

  @Override
  protected Reply reply(String path, HttpExchange exchange, String body) {
    if (path.startsWith("/node_modules/")) {
      return new Reply(200, "", "Set-Cookie", "library=set-by-a-library; HttpOnly; Max-Age=0");
    }
    return new Reply(
        200,
        path.equals("/places") ? PLACES : PAGES.getOrDefault(path, ""),
        "Set-Cookie",
        "gone=s%3Aexpired-at-once; HttpOnly; Max-Age=0");
  }

  @Override
  protected List<String> covered() {
    return List.of(".account");
  }

  private int colourAt(String name, int x, int y) throws IOException {
    return ImageIO.read(files.resolve(name).toFile()).getRGB(x, y) & 0xffffff;
  }

  @Test
  void theElementInQuestionIsOutlinedInTheVerdictsColour() throws Exception {
    review(
        "click: {text: One}, expect: {text: '2'}",
        "click: {text: One}, expect: {role: button, name: Three}");
    assertThat(colourAt("requirement-1-met.png", 95, 125)).isEqualTo(0x146c37);
    assertThat(colourAt("requirement-2-unmet.png", 95, 125)).isEqualTo(0xd92d20);
    assertThat(files.resolve(".requirement-2-unmet.png.shown"))
        .content()
        .contains("requirement-2: unmet at step 2");
  }

  @Test
  void secretsAreCoveredInScreenshotsAndNeverCutInTwo() throws Exception {
    List<Finding> findings =
        review("goto: /secret, screenshot: covered", "goto: /long, expect: {text: absent}");
    for (int y : List.of(10, 150, 250, 350)) {
      assertThat(colourAt("covered.png", 50, y)).isEqualTo(0x444c56);
    }
    assertThat(colourAt("covered.png", 20, 600)).isEqualTo(0xffffff);
    assertThat(findings.get(1).getDetail()).endsWith("xxx***…");
    assertThat(files.resolve(".covered.png.shown")).content().contains("Key: ");
  }

  @Test
  void whatIsFoundIsPaintedOverWhereverThePictureStartsAndStillCompares() throws Exception {
    review("goto: /places, screenshot: window, screenshot: {name: whole, fullPage: true}");
    inputs.put("whole.png", files.resolve("whole.png"));
    assertThat(colours("window.png")).doesNotContain(0xff00ff);
    assertThat(colours("whole.png")).doesNotContain(0xff00ff).contains(0x0000ff);

    List<Finding> findings =
        review(
            "goto: /places, compare: {image: whole.png, fullPage: true}",
            "goto: /places, compare: {image: whole.png, selector: p}");

    assertAllMet(findings.subList(0, 1));
    assertThat(colours("whole-actual-2.png")).doesNotContain(0xff00ff).contains(0x0000ff);
  }

  private Set<Integer> colours(String name) throws IOException {
    BufferedImage image = ImageIO.read(files.resolve(name).toFile());
    return IntStream.of(
            image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()))
        .mapToObj(pixel -> pixel & 0xffffff)
        .collect(Collectors.toSet());
  }

  @Test
  void credentialsInALibrarysHeadersAreRememberedThoughTheHarLeavesItOut() throws Exception {
    review("goto: /library");
    assertThat(seen.all()).contains("set-by-a-library", "sent-to-a-library");
  }

  @Test
  void aLibrarysCredentialsAreRememberedThoughItsTabCloses() throws Exception {
    review(
        "goto: /opener, click: {text: Open}, tab: popup, expect: {text: Loaded}, click: {role: button}, tab: main");
    assertThat(seen.all()).contains("set-by-a-library");
  }

  @Test
  void credentialsThatPassThroughTheBrowserAreRemembered() throws Exception {
    review("goto: /login, fill: {selector: input, value: typed}");
    assertThat(seen.all())
        .contains(
            "typed", "set-by-a-script", "in-a-header", "s%3Aexpired-at-once", "s:expired-at-once");
  }

  @Test
  void aVideoPlaysAndComesWithAllTheTextThatItShowed() throws Exception {
    Finding finding =
        reviewWith(
                "record: [video, accessibility, trace, har]",
                "goto: /long, goto: /, click: {text: One}")
            .getFirst();
    assertThat(finding.getEvidenceList())
        .containsExactly(
            "requirement-1-accessibility.txt",
            "requirement-1-met.png",
            "requirement-1-trace.zip",
            "requirement-1.har",
            "requirement-1.webm");
    assertThat(files.resolve("requirement-1-accessibility.txt")).content().contains("button \"2\"");
    assertThat(files.resolve(".requirement-1.webm.shown")).content().contains(SECRET, "One");
    String video = ImageProcessor.encode(Files.readAllBytes(files.resolve("requirement-1.webm")));
    chromium.use(browser ->
        assertThat(
                browser
                    .newPage()
                    .evaluate(
                        """
                        data => new Promise((done, fail) => Object.assign(document.createElement('video'), { src: 'data:video/webm;base64,' + data, muted: true, onloadeddata() { this.play(); setTimeout(fail, 20000, 'it never ended') },
                          onended() { done(this.videoWidth + ' ' + (this.duration > 1)) }, onerror() { fail(this.error.message) } }))\
                        """,
                        video))
            .isEqualTo("1280 true"));
  }

  @Test
  void aPageOrAnElementIsComparedWithItsDesign() throws Exception {
    review("goto: /design, screenshot: page");
    inputs.put("page.png", files.resolve("page.png"));
    BufferedImage doubled = new BufferedImage(400, 200, BufferedImage.TYPE_INT_RGB);
    IntStream.range(0, 400 * 200)
        .forEach(index -> doubled.setRGB(index % 400, index / 400, 0x0000ff));
    ImageIO.write(doubled, "jpg", root.resolve("box").toFile());
    inputs.put("box.jpg", root.resolve("box"));
    inputs.put("text.png", Files.writeString(root.resolve("text"), "no picture"));
    List<Finding> findings =
        review(
            "goto: /design, compare: page.png, compare: {image: box.jpg, selector: div}",
            "goto: /clock, compare: {image: box.jpg, selector: div, ignore: [selector: p]}, compare: {image: page.png, ignore: [{x: 100, y: 100, width: 50, height: 50}]},"
                + "compare: {image: box.jpg, selector: div, tolerance: 13%}",
            "goto: /clock, compare: {image: box.jpg, selector: div}",
            "goto: /green, compare: page.png",
            "goto: /design, compare: text.png");
    assertThat(findings.subList(0, 5))
        .extracting(finding -> Labels.of(finding.getVerdict()))
        .containsExactly("met", "met", "unmet", "unmet", "unverified");
    assertThat(findings.get(2).getDetail()).contains("by at most 0.1%, but 12.50% of it differs");
    assertThat(findings.get(2).getEvidenceList())
        .containsExactly(
            "box-reference-4.png",
            "box-actual-4.png",
            "box-difference-4.png",
            "requirement-3-unmet.png");
    assertThat(
            List.of(
                colourAt("box-difference-4.png", 10, 10),
                colourAt("box-difference-4.png", 150, 10)))
        .containsExactly(0xe0232d, 0xdddddd);
  }
}
