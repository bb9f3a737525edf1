package dev.postern.controller.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.postern.proto.agent.Box;
import dev.postern.proto.agent.Capture;
import dev.postern.support.sandbox.Captures;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;

class LookDiffTest {
  /** A box that is filled with a colour of its text and style. */
  private static Box box(String tag, String text, int style, int x, int y, int width) {
    return Box.newBuilder()
        .setTag(tag)
        .setText(text)
        .setStyle(style)
        .setX(x)
        .setY(y)
        .setWidth(width)
        .setHeight(20)
        .build();
  }

  private static Box text(String text, int x, int y) {
    return box("", text, 0, x, y, text.length() * 8);
  }

  private static Capture page(Box... boxes) throws IOException {
    var image = new BufferedImage(400, 300, BufferedImage.TYPE_INT_RGB);
    for (Box box : boxes) {
      for (int pixel = 0; pixel < box.getWidth() * box.getHeight(); pixel++) {
        image.setRGB(
            box.getX() + pixel % box.getWidth(),
            box.getY() + pixel / box.getWidth(),
            (box.getText().hashCode() * 9973 + box.getStyle()) | 0x400000);
      }
    }
    ByteString.Output png = ByteString.newOutput();
    ImageIO.write(image, "png", png);
    return Capture.newBuilder().setPng(png.toByteString()).addAllBoxes(List.of(boxes)).build();
  }

  /** The regions on the first page, against a base that was seen as the others. */
  private static List<Rectangle> regions(Capture head, Capture... base) throws IOException {
    return new LookDiff(
            List.of(base),
            Picture.of(base[0].getPng()),
            new Noise(Instant.EPOCH, Instant.EPOCH, Set.of()))
        .against(head, Picture.of(head.getPng()))
        .after();
  }

  private static Capture visitor(String number, int style, int lower) throws IOException {
    return page(
        text(number, 0, 0),
        box("", "today", style, number.length() * 8 + 8, 0, 40),
        text("Thanks", 0, 100 + lower));
  }

  @Test
  void aRandomValueAndWhatItPushesAsideAreNoChange() throws IOException {
    assertThat(regions(visitor("52117", 0, 0), visitor("7", 0, 0), visitor("912", 0, 0))).isEmpty();
  }

  @Test
  void whatItPushesAsideCanStillChange() throws IOException {
    assertThat(regions(visitor("52117", 99, 0), visitor("7", 0, 0), visitor("912", 0, 0)))
        .singleElement()
        .matches(region -> region.x >= 40 && region.contains(new Rectangle(48, 0, 40, 20)));
  }

  @Test
  void aMoveThatItCannotAccountForIsAChange() throws IOException {
    assertThat(regions(visitor("52117", 0, 8), visitor("7", 0, 0), visitor("912", 0, 0)))
        .isNotEmpty()
        .allMatch(region -> region.y >= 100);
  }

  @Test
  void aNewBannerIsMarkedAndNotAllThatItPushesDown() throws IOException {
    Capture head = page(text("Sale", 0, 0), text("Title", 0, 80), text("Body", 0, 200));

    assertThat(regions(head, page(text("Title", 0, 0), text("Body", 0, 120))))
        .containsExactly(new Rectangle(0, 0, 32, 20));
  }

  @Test
  void aCanvasCountsUnlessItRepaintsByItself() throws IOException {
    Box canvas = box("canvas", "", 0, 100, 100, 100);
    IntFunction<Box> drawn = x -> box("canvas", "dot", 0, x, 100, 8);
    List<Capture> frames = new ArrayList<>();
    for (int x : List.of(100, 120, 180)) {
      frames.add(page(canvas, drawn.apply(x)).toBuilder().clearBoxes().addBoxes(canvas).build());
    }

    assertThat(regions(frames.get(2), frames.get(0), frames.get(0))).hasSize(2);
    assertThat(regions(frames.get(2), frames.get(0), frames.get(1))).isEmpty();
  }

  @Test
  void aPictureBeyondTheLimitsIsNotRead() throws IOException {
    ByteString.Output png = ByteString.newOutput();
    ImageIO.write(
        new BufferedImage(1, Captures.MAX_HEIGHT + 1, BufferedImage.TYPE_INT_RGB), "png", png);

    assertThatThrownBy(() -> Picture.of(png.toByteString()))
        .hasMessageContaining("within the limits");
  }
}
