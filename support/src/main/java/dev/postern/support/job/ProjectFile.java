package dev.postern.support.job;

import com.google.common.base.Ascii;
import dev.postern.document.Document;
import dev.postern.proto.Auth;
import dev.postern.proto.GitHistory;
import dev.postern.proto.Requirement;
import dev.postern.proto.Settings;
import dev.postern.proto.Step;
import dev.postern.proto.Upload;
import dev.postern.proto.agent.Workload;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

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

  /**
   * Each key that {@code winner} sets replaces the other's. Variables, users, checks and health
   * merge by name.
   */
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
    if (winner.hasAuth()) {
      merged.clearAuth();
    }
    if (winner.hasExplore()) {
      merged.clearExplore();
    }
    if (winner.hasTests()) {
      merged.clearTests();
    }
    if (winner.getServicesCount() > 0) {
      merged.clearServices().clearRoutes();
    }
    return merged.mergeFrom(winner).build();
  }

  /** The job's choice, or else the project's. It is never unspecified. */
  public static GitHistory history(Settings job, Optional<Settings> project) {
    return Stream.concat(Stream.of(job), project.stream())
        .map(settings -> settings.getCheckout().getHistory())
        .filter(history -> history != GitHistory.GIT_HISTORY_UNSPECIFIED)
        .findFirst()
        .orElse(GitHistory.GIT_HISTORY_NONE);
  }

  /** The requirement's own id, or the one that its position gives it. */
  public static String idOf(Requirement requirement, int index) {
    return requirement.getId().isEmpty() ? "requirement-" + (index + 1) : requirement.getId();
  }

  public static boolean isNamed(String fileName) {
    return fileName.matches("(?i)postern\\.ya?ml");
  }

  /** The designs and the files to upload that the requirements name. */
  public static List<String> filesOf(Settings settings) {
    return settings.getRequirementsList().stream()
        .flatMap(each -> each.getStepsList().stream())
        .flatMap(step -> filesOf(step).stream())
        .distinct()
        .toList();
  }

  public static List<String> filesOf(Step step) {
    Upload upload = step.getUpload();
    return step.hasCompare()
        ? List.of(step.getCompare().getImage())
        : upload.hasContent()
            ? List.of()
            : upload.hasFile() ? List.of(upload.getFile()) : upload.getFilesList();
  }

  /** True if the settings hold anything that a shell would run, or choose what runs. */
  public static boolean hasCommands(Settings settings) {
    return !(settings.getSetup() + settings.getStart() + settings.getValidate()).isEmpty()
        || !settings.getPrepare().isEmpty()
        || settings.getServicesCount() + settings.getRoutesCount() > 0
        || (settings.hasCompose() && !ignoresCompose(settings))
        || hasTests(settings)
        || logins(settings).anyMatch(Auth::hasCommand);
  }

  public static boolean hasTests(Settings settings) {
    return settings.getTests().hasFile()
        || settings.getTests().getPathsList().stream()
            .anyMatch(path -> !Ascii.equalsIgnoreCase(path, "false"));
  }

  public static boolean ignoresCompose(Settings settings) {
    return Ascii.equalsIgnoreCase(settings.getCompose(), "false");
  }

  public static Stream<Auth> logins(Settings settings) {
    return Stream.concat(Stream.of(settings.getAuth()), settings.getUsersMap().values().stream());
  }

  /** What the settings ask a runner to do, in the units of a profile's limits. */
  public static Workload workload(Settings settings) {
    return Workload.newBuilder()
        .setSteps(
            settings.getRequirementsList().stream().mapToInt(Requirement::getStepsCount).sum()
                + logins(settings).mapToInt(Auth::getVerifyCount).sum())
        .setVerdicts(settings.getRequirementsCount() + Builtin.CHECKS.size())
        .setRequirementsSha256(requirementsDigest(settings))
        .build();
  }

  /**
   * The same for every way of writing the same requirements. It is taken of protobuf's encoding,
   * which a later field leaves as it is.
   */
  public static String requirementsDigest(Settings settings) {
    return Digests.of(
        Settings.newBuilder().addAllRequirements(settings.getRequirementsList()).build());
  }
}
