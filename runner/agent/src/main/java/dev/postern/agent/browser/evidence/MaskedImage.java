package dev.postern.agent.browser.evidence;

import com.google.protobuf.ByteString;
import dev.postern.agent.browser.page.ImageProcessor;
import dev.postern.proto.console.Detection;
import dev.postern.support.masking.Detector;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A PNG image with some of its {@code places} painted over: those that are not readable. */
public record MaskedImage(ByteString png, List<Detection> places) {
  static final String COLOUR = "#444c56";

  /** With more, each detector has one box around all of its own. */
  private static final int MAX_DETECTIONS = 50;

  /** Where a PNG image states its size. */
  private static final int WIDTH_AT = 16;

  private static final int HEIGHT_AT = 20;

  /** The image's corner is at {@code left} and {@code top}, in the terms of the places. */
  static MaskedImage of(
      byte[] png, List<Detection> places, int left, int top, ImageProcessor images) {
    ByteBuffer header = ByteBuffer.wrap(png);
    List<Detection> inside =
        places.stream()
            .map(place ->
                between(
                    place,
                    Math.max(0, place.getX() - left),
                    Math.max(0, place.getY() - top),
                    Math.min(header.getInt(WIDTH_AT), right(place) - left),
                    Math.min(header.getInt(HEIGHT_AT), bottom(place) - top)))
            .filter(place -> place.getWidth() > 0 && place.getHeight() > 0)
            .map(place -> place.toBuilder().setPictureWidth(header.getInt(WIDTH_AT)).build())
            .distinct()
            .toList();
    return new MaskedImage(ByteString.copyFrom(png), inside).painted("", images);
  }

  /** All of an image, as a place whose text is not known. Empty if it has no header. */
  public static Optional<Detection> unscanned(byte[] png) {
    return Optional.of(ByteBuffer.wrap(png))
        .filter(header -> header.limit() >= HEIGHT_AT + Integer.BYTES)
        .map(header ->
            Detection.newBuilder()
                .setName(Detector.UNSCANNED)
                .setPictureWidth(Math.max(1, header.getInt(WIDTH_AT)))
                .setWidth(Math.max(1, header.getInt(WIDTH_AT)))
                .setHeight(Math.max(1, header.getInt(HEIGHT_AT)))
                .build());
  }

  static MaskedImage whole(byte[] png, ImageProcessor images) {
    return new MaskedImage(ByteString.copyFrom(png), List.of(unscanned(png).orElseThrow()))
        .painted(
            "Painted over: the page had too much text to check, or kept changing its frames.",
            images);
  }

  private MaskedImage painted(String notice, ImageProcessor images) {
    if (boxes().isEmpty()) {
      return this;
    }
    Map<String, Object> order =
        Map.of(
            "picture",
            ImageProcessor.encode(png.toByteArray()),
            "boxes",
            boxes(),
            "colour",
            COLOUR,
            "notice",
            notice);
    return new MaskedImage(
        ByteString.copyFrom(ImageProcessor.decode(images.call("paint", order))), places);
  }

  /** What is painted over: each box's corner, width and height. */
  public List<List<Integer>> boxes() {
    return places.stream()
        .filter(place -> !place.getReadable())
        .map(place -> List.of(place.getX(), place.getY(), place.getWidth(), place.getHeight()))
        .toList();
  }

  /** For the approver. */
  List<Detection> detections() {
    List<Detection> named = places.stream().filter(place -> !place.getName().isEmpty()).toList();
    Collection<Detection> listed =
        named.size() <= MAX_DETECTIONS
            ? named
            : named.stream()
                .collect(
                    Collectors.toMap(
                        Detection::getName, place -> place, MaskedImage::around, TreeMap::new))
                .values();
    return List.copyOf(listed);
  }

  private static Detection around(Detection one, Detection other) {
    return between(
        one,
        Math.min(one.getX(), other.getX()),
        Math.min(one.getY(), other.getY()),
        Math.max(right(one), right(other)),
        Math.max(bottom(one), bottom(other)));
  }

  private static Detection between(Detection place, int left, int top, int right, int bottom) {
    return place.toBuilder()
        .setX(left)
        .setY(top)
        .setWidth(right - left)
        .setHeight(bottom - top)
        .build();
  }

  private static int right(Detection place) {
    return place.getX() + place.getWidth();
  }

  private static int bottom(Detection place) {
    return place.getY() + place.getHeight();
  }
}
