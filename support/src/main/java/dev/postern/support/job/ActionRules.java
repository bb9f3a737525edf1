package dev.postern.support.job;

import com.google.common.base.Ascii;
import com.google.common.primitives.Booleans;
import dev.postern.document.Violation;
import dev.postern.proto.Action;
import dev.postern.proto.Edit;
import dev.postern.proto.Read;
import java.time.Duration;
import java.util.Optional;

/** What a session's or a model's action must satisfy beyond its schema. */
public final class ActionRules {
  public static final int MAX_BYTES = 2 << 20;
  public static final Duration LONGEST_COMMAND = Duration.ofMinutes(30);

  private ActionRules() {}

  public static Optional<Violation> check(Action action) {
    Rules rules = new Rules();
    rules.atMost(action.getSerializedSize(), MAX_BYTES, "the step", "bytes");
    rules.require(
        action.getAllFields().size() == 1,
        "the step",
        "needs exactly one action, such as goto, click, expect or snapshot");
    switch (action.getKindCase()) {
      case KIND_NOT_SET -> new StepRules(rules, true).step(action.getStep(), "");
      case LIST -> rules.insideRepository(action.getList().getPath(), "list.path");
      case SEARCH -> {
        rules.require(!action.getSearch().getPattern().isEmpty(), "search", "needs a pattern");
        rules.shellText(action.getSearch().getPattern(), "search.pattern");
        rules.insideRepository(action.getSearch().getPath(), "search.path");
      }
      case READ -> {
        Read read = action.getRead();
        file(rules, read.getPath(), "read.path");
        rules.require(
            (!read.hasFrom() || read.getFrom() >= 1)
                && (!read.hasTo() || read.getTo() >= Math.max(1, read.getFrom())),
            "read",
            "counts lines from 1, and from may not come after to");
      }
      case EDIT -> {
        Edit edit = action.getEdit();
        file(rules, edit.getPath(), "edit.path");
        rules.require(
            Booleans.countTrue(edit.hasOld(), edit.hasContent(), edit.getDelete()) == 1
                && edit.hasOld() == edit.hasNew(),
            "edit",
            "needs old and new, or content, or delete: true");
        rules.require(!edit.hasOld() || !edit.getOld().isEmpty(), "edit.old", "is empty");
      }
      case RUN -> {
        rules.require(!action.getRun().getCommand().isBlank(), "run", "needs a command");
        rules.shellText(action.getRun().getCommand(), "run.command");
        if (action.getRun().hasTimeout()) {
          rules.duration(action.getRun().getTimeout(), LONGEST_COMMAND, "run.timeout");
        }
      }
      case SNAPSHOT, CONSOLE, NETWORK, LOG, RESET, RESTART, DIFF, VALIDATE, CLOSE -> {}
    }
    return rules.first();
  }

  /** Its key, such as click or read. */
  public static String name(Action action) {
    return action.hasStep()
        ? StepRules.kind(action.getStep())
        : Ascii.toLowerCase(action.getKindCase().name());
  }

  private static void file(Rules rules, String text, String path) {
    rules.require(!text.isBlank(), path, "is needed");
    rules.insideRepository(text, path);
    rules.require(!text.matches("(?is)(.*/)?\\.git(/.*)?"), path, "may not be in .git");
  }

  public static boolean isStepId(String id) {
    return id.matches("[\\w.-]{1,64}");
  }
}
