package dev.postern.controller.changes;

import com.google.protobuf.ByteString;
import dev.postern.support.sandbox.Captures;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.MemoryCacheImageInputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** A screenshot's pixels. */
final class Picture {
  private static final int[] MARK = {0xe0, 0x1e, 0x8c, 0xff};
  private static final int MARK_WIDTH = 3;

  private final BufferedImage image;
  private final int bands;

  private Picture(BufferedImage image) {
    this.image = image;
    bands = image.getRaster().getNumBands();
  }

  /** A sandbox made the bytes, so they are read only as a PNG image, and only within the limits. */
  static Picture of(ByteString png) throws IOException {
    ImageReader reader = ImageIO.getImageReadersByFormatName("png").next();
    try (var in = new MemoryCacheImageInputStream(png.newInput())) {
      reader.setInput(in, /* seekForwardOnly= */ true, /* ignoreMetadata= */ true);
      var samples = reader.getRawImageType(0).getSampleModel();
      if (reader.getWidth(0) > Captures.MAX_WIDTH
          || reader.getHeight(0) > Captures.MAX_HEIGHT
          || samples.getDataType() != DataBuffer.TYPE_BYTE
          || samples.getNumBands() < 3) {
        throw new IOException("a captured page is not a screenshot within the limits");
      }
      return new Picture(reader.read(0));
    } finally {
      reader.dispose();
    }
  }

  Rectangle bounds() {
    return new Rectangle(image.getWidth(), image.getHeight());
  }

  /** Hears of a pixel that differs, and by how much in the channel that differs most. */
  interface Differences {
    void at(int x, int y, int amount);
  }

  /**
   * Compares an area with the other picture's, which lies {@code right} and {@code down} from it.
   */
  void compare(Rectangle wanted, Picture other, int right, int down, Differences found) {
    Rectangle theirs = other.bounds();
    theirs.translate(-right, -down);
    Rectangle area = wanted.intersection(bounds()).intersection(theirs);
    if (area.isEmpty()) {
      return;
    }
    byte[] one = new byte[area.width * bands];
    byte[] two = new byte[area.width * other.bands];
    for (int y = area.y; y < area.y + area.height; y++) {
      image.getRaster().getDataElements(area.x, y, area.width, 1, one);
      other.image.getRaster().getDataElements(area.x + right, y + down, area.width, 1, two);
      for (int x = Arrays.equals(one, two) ? area.width : 0; x < area.width; x++) {
        int most = 0;
        for (int band = 0; band < 3; band++) {
          most =
              Math.max(
                  most,
                  Math.abs((one[x * bands + band] & 0xff) - (two[x * other.bands + band] & 0xff)));
        }
        if (most > 0) {
          found.at(area.x + x, y, most);
        }
      }
    }
  }

  /**
   * Draws an outline around each region, and returns the rows from {@code top} to {@code bottom} as
   * a PNG image.
   */
  ByteString marked(List<Rectangle> regions, int top, int bottom) throws IOException {
    for (Rectangle region : regions) {
      Rectangle outer = new Rectangle(region);
      outer.grow(MARK_WIDTH, MARK_WIDTH);
      outer = outer.intersection(bounds());
      paint(new Rectangle(outer.x, outer.y, outer.width, MARK_WIDTH));
      paint(new Rectangle(outer.x, outer.y + outer.height - MARK_WIDTH, outer.width, MARK_WIDTH));
      paint(new Rectangle(outer.x, outer.y, MARK_WIDTH, outer.height));
      paint(new Rectangle(outer.x + outer.width - MARK_WIDTH, outer.y, MARK_WIDTH, outer.height));
    }
    ByteString.Output png = ByteString.newOutput();
    try (var out = new MemoryCacheImageOutputStream(png)) {
      ImageIO.write(
          image.getSubimage(0, top, image.getWidth(), Math.min(bottom, image.getHeight()) - top),
          "png",
          out);
    }
    return png.toByteString();
  }

  private void paint(Rectangle wanted) {
    Rectangle area = wanted.intersection(bounds());
    for (int y = area.y; y < area.y + area.height; y++) {
      for (int x = area.x; x < area.x + area.width; x++) {
        image.getRaster().setPixel(x, y, MARK);
      }
    }
  }
}
