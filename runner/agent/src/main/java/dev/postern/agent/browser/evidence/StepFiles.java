package dev.postern.agent.browser.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.microsoft.playwright.options.FilePayload;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.proto.Step;
import dev.postern.support.job.ProjectFile;
import java.io.IOException;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The files that steps name, by the path that they give. */
public record StepFiles(Map<String, Path> files) {
  public byte[] read(String name) throws StepFailure, IOException {
    Path file = files.get(name);
    if (file == null) {
      throw StepFailure.refused(
          "There is no file "
              + name
              + " where the requirements come from. A job's own steps may name a file of the repository only if the runner's profile sets allow.files.");
    }
    return Files.readAllBytes(file);
  }

  public FilePayload[] uploads(Step step) throws StepFailure, IOException {
    List<FilePayload> payloads = new ArrayList<>();
    if (step.getUpload().hasContent()) {
      payloads.add(
          payload(step.getUpload().getFile(), step.getUpload().getContent().getBytes(UTF_8)));
    }
    for (String name : ProjectFile.filesOf(step)) {
      payloads.add(payload(name, read(name)));
    }
    return payloads.toArray(FilePayload[]::new);
  }

  private static FilePayload payload(String path, byte[] content) {
    return new FilePayload(
        path.substring(path.lastIndexOf('/') + 1),
        requireNonNullElse(
            URLConnection.guessContentTypeFromName(path), "application/octet-stream"),
        content);
  }
}
