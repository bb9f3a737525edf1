package dev.postern.controller.changes;

import com.google.protobuf.ByteString;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.agent.Capture;
import dev.postern.proto.agent.File;
import java.awt.Rectangle;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Makes the pictures of changes into files for the gate, which treats them as any screenshot. */
final class ChangePictures {
  private static final int SCREEN = 720;
  private static final int CONTEXT = 160;

  interface FileWriter {
    void write(String name, ByteString content) throws IOException;
  }

  private final FileWriter writer;
  private final List<File> files = new ArrayList<>();
  private int count;

  ChangePictures(FileWriter writer) {
    this.writer = writer;
  }

  List<File> files() {
    return files;
  }

  /** Of a page that only one side has. Returns its name, if there is a picture. */
  List<String> one(Capture capture, boolean ofBase) throws IOException {
    if (capture.getPng().isEmpty()) {
      return List.of();
    }
    count++;
    return List.of(keep(ofBase ? "before" : "after", capture, capture.getPng(), 0));
  }

  /** Both are cut to the same rows: those that changed, and a little more. Returns their names. */
  List<String> pair(
      Capture before, Picture was, Capture after, Picture is, LookDiff.Regions regions)
      throws IOException {
    Rectangle all =
        Stream.concat(regions.before().stream(), regions.after().stream())
            .reduce(Rectangle::union)
            .orElseThrow();
    int shorter = Math.min(was.bounds().height, is.bounds().height);
    int top = all.y < SCREEN ? 0 : Math.max(0, Math.min(all.y - CONTEXT, shorter - SCREEN));
    int bottom = Math.max(top + SCREEN, all.y + all.height + CONTEXT);
    count++;
    return List.of(
        keep("before", before, was.marked(regions.before(), top, bottom), top),
        keep("after", after, is.marked(regions.after(), top, bottom), top));
  }

  /** By number, since a path is an excerpt and a picture's name is not. */
  private String keep(String side, Capture capture, ByteString png, int top) throws IOException {
    String name = "change-" + count + "-" + side + ".png";
    File.Builder file =
        File.newBuilder()
            .setName(name)
            .setKind(ArtifactKind.ARTIFACT_KIND_SCREENSHOT)
            .setSize(png.size())
            .setShownText(name + ".shown");
    capture
        .getDetectionsList()
        .forEach(found -> file.addDetections(found.toBuilder().setY(found.getY() - top)));
    writer.write(name, png);
    writer.write(file.getShownText(), capture.getShownTextBytes());
    files.add(file.build());
    return name;
  }
}
