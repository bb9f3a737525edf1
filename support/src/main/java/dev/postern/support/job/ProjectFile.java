package dev.postern.support.job;

import dev.postern.proto.Requirement;
import dev.postern.proto.Settings;
import dev.postern.support.document.Document;
import dev.postern.support.storage.TextFiles;
import java.nio.file.Path;

/** Reads postern.yaml, and files in its format. */
public final class ProjectFile {
  public static final String NAME = "postern.yaml";
  public static final int MAX_BYTES = 1 << 20;

  private ProjectFile() {}

  public static Settings read(Path file) {
    return parse(file.toString(), TextFiles.read(file, MAX_BYTES));
  }

  public static Settings parse(String name, String text) {
    Document document = Document.yaml(name, text);
    Settings settings = document.readInto(Settings.newBuilder()).build();
    SettingsRules.check(settings)
        .ifPresent(violation -> {
          throw document.locate(violation);
        });
    return settings;
  }

  /** Each key that {@code winner} sets replaces the other's. Variables and health merge by name. */
  public static Settings overlay(Settings base, Settings winner) {
    Settings.Builder merged = base.toBuilder();
    if (winner.getRequirementsCount() > 0) {
      merged.clearRequirements();
    }
    if (winner.getRecordCount() > 0) {
      merged.clearRecord();
    }
    if (winner.getHealth().hasTimeout()) {
      merged.getHealthBuilder().clearTimeout();
    }
    return merged.mergeFrom(winner).build();
  }

  /** The requirement's own id, or the one that its position gives it. */
  public static String idOf(Requirement requirement, int index) {
    return requirement.getId().isEmpty() ? "requirement-" + (index + 1) : requirement.getId();
  }
}
