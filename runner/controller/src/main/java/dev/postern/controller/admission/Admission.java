package dev.postern.controller.admission;

import com.google.protobuf.Message;
import dev.postern.document.SpellingHints;
import dev.postern.document.Violation;
import dev.postern.proto.Action;
import dev.postern.proto.FailureClass;
import dev.postern.proto.JobSpec;
import dev.postern.proto.PreviewSource;
import dev.postern.proto.Settings;
import dev.postern.proto.SnapshotSource;
import dev.postern.support.Version;
import dev.postern.support.job.ActionRules;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Origins;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.job.SpecRules;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Maps a job to a profile. It trusts nothing that the gateway says, and does no I/O. */
public record Admission(List<Profile> profiles) {
  public Admission {
    profiles = List.copyOf(profiles);
  }

  public Profile admit(JobSpec spec) throws JobFailure {
    if (hasUnknownFields(spec)) {
      throw refusal(
          "The job uses a feature that this runner (" + Version.RELEASE + ") does not have.");
    }
    Optional<Violation> violation = SpecRules.check(spec);
    if (violation.isPresent()) {
      throw refusal("The job is not valid: " + violation.get().describe() + ".");
    }
    Profile profile =
        switch (spec.getSource().getKindCase()) {
          case SNAPSHOT -> forUpload(spec.getSource().getSnapshot());
          case PREVIEW -> forPreview(spec.getSource().getPreview());
          case GIT, KIND_NOT_SET -> listing(spec.getSource().getGit().getUrl());
        };
    Settings settings = spec.getSettings();
    // For a preview nothing is run, so a whole postern.yaml may come with it.
    if (!profile.allow().commands()
        && !spec.getSource().hasPreview()
        && ProjectFile.hasCommands(settings)) {
      throw refusal(
          "The job brings its own commands, and the repository's profile does not set allow.commands.");
    }
    if (!profile.allow().variables() && settings.getEnvCount() + spec.getSecretsCount() > 0) {
      throw refusal(
          "The job brings its own variables, and the repository's profile does not set allow.variables.");
    }
    return profile;
  }

  /** For a step of a session. */
  public static void admit(Action action, Profile profile) throws JobFailure {
    Optional<Violation> violation = ActionRules.check(action);
    if (hasUnknownFields(action) || violation.isPresent()) {
      throw refusal(
          hasUnknownFields(action)
              ? "The step uses a feature that this runner (" + Version.RELEASE + ") does not have."
              : "The step is not valid: " + violation.orElseThrow().describe() + ".");
    }
    String lacking =
        switch (action.getKindCase()) {
          case LIST, SEARCH, READ -> profile.allow().files() ? "" : "files";
          case EDIT, RESTART, DIFF, VALIDATE -> profile.allow().edits() ? "" : "edits";
          case RUN -> profile.allow().commands() ? "" : "commands";
          case SNAPSHOT, CONSOLE, NETWORK, LOG, RESET, CLOSE, KIND_NOT_SET -> "";
        };
    if (!lacking.isEmpty()) {
      throw refusal(
          "The step is "
              + ActionRules.name(action)
              + ", and the repository's profile does not set allow."
              + lacking
              + ".");
    }
  }

  private Profile listing(String repository) throws JobFailure {
    RepositoryUrl url = RepositoryUrl.parse(repository);
    Predicate<Profile> lists =
        each -> each.repositories().stream().anyMatch(pattern -> pattern.matches(url));
    if (profiles.stream().noneMatch(lists)) {
      throw refusal("No profile of this runner lists the repository " + url + ".");
    }
    Profile closest =
        Collections.max(
            profiles,
            Comparator.<Profile>comparingInt(each -> closeness(each, url))
                .thenComparing(lists::test));
    // Otherwise asking over ssh would be a way from a narrow profile to a wide one.
    if (!lists.test(closest)) {
      throw refusal(
          "The profile for the repository " + url + " lists it only over another scheme or port.");
    }
    return closest;
  }

  private Profile forUpload(SnapshotSource upload) throws JobFailure {
    List<Profile> allowing =
        candidates(upload.getRepository()).stream().filter(each -> each.allow().uploads()).toList();
    if (allowing.size() != 1) {
      throw refusal(
          allowing.isEmpty()
              ? "The source is an upload, and no profile for it sets allow.uploads."
              : "Several profiles allow uploads, so the job must name a repository to choose one.");
    }
    return allowing.getFirst();
  }

  /** It grants nothing new: any job's steps may go to these origins. */
  private Profile forPreview(PreviewSource preview) throws JobFailure {
    List<Profile> allowing =
        candidates(preview.getRepository()).stream()
            .filter(each ->
                each.allow().otherOrigins()
                    || Origins.matches(each.allow().listedOrigins(), preview.getUrl()))
            .toList();
    if (allowing.size() != 1) {
      throw refusal(
          allowing.isEmpty()
              ? "The source is a preview, and no profile for it has "
                  + Origins.of(preview.getUrl())
                  + " in allow.otherOrigins."
              : "Several profiles allow the preview's origin, so the job must name a repository to choose one.");
    }
    return allowing.getFirst();
  }

  private List<Profile> candidates(String repository) throws JobFailure {
    return repository.isEmpty() ? profiles : List.of(listing(repository));
  }

  public Profile named(String name) throws JobFailure {
    return profiles.stream()
        .filter(each -> each.name().equals(name))
        .findFirst()
        .orElseThrow(() ->
            refusal(
                "The runner has an "
                    + SpellingHints.unknown(
                        "profile", name, profiles.stream().map(Profile::name).toList())
                    + "."));
  }

  /** HOCON keeps no order, so among profiles that match, the pattern that spells out most wins. */
  private static int closeness(Profile profile, RepositoryUrl url) {
    return profile.repositories().stream()
        .mapToInt(pattern -> pattern.closeness(url))
        .max()
        .orElse(0);
  }

  private static boolean hasUnknownFields(Object value) {
    return switch (value) {
      case Message message ->
          !message.getUnknownFields().asMap().isEmpty()
              || message.getAllFields().values().stream().anyMatch(Admission::hasUnknownFields);
      case List<?> items -> items.stream().anyMatch(Admission::hasUnknownFields);
      default -> false;
    };
  }

  public static JobFailure refusal(String reason) {
    return new JobFailure(FailureClass.FAILURE_CLASS_NOT_ADMITTED, reason);
  }
}
