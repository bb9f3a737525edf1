package dev.postern.agent.actions;

import com.google.protobuf.ByteString;
import dev.postern.agent.app.Application;
import dev.postern.agent.app.Shim;
import dev.postern.agent.masking.Redactor;
import dev.postern.document.Times;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.ActResponse;
import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import dev.postern.support.masking.Scrubber;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Runs a command to its end or its time limit, and keeps the end of its output. */
record CommandRunner(Shim shim, Application application, Path scratch, Redactor redactor) {
  private static final int TAIL_BYTES = 64 * 1024;

  ActResponse run(String command, Duration limit)
      throws JobFailure, IOException, InterruptedException {
    String output = ShellWords.quote(scratch.resolve("command.out").toString());
    String group = ShellWords.quote(scratch.resolve("command.group").toString());
    // A new file, since something that an earlier command left running may still write to the old
    // one.
    var exit =
        application.runBeside(
            "echo $$ >" + group + "; rm -f " + output + "; exec >" + output + " 2>&1\n" + command);
    Optional<Integer> code = Shim.codeWithin(exit, limit);
    String kill = code.isEmpty() ? "kill -s KILL -- \"-$(cat " + group + ")\" || :; " : "";
    int bytes = TAIL_BYTES + Scrubber.REACH;
    String read = kill + "tail -c " + bytes + " " + output;
    ByteString tail = shim.capture(read, scratch, Map.of(), Duration.ofMinutes(1), bytes).output();
    String text = ActResponses.end(tail, TAIL_BYTES, redactor);
    String ending =
        code.map(each -> "It exited with code " + each)
            .orElse("It was stopped after " + Times.format(limit));
    return ActResponses.of(
        code.orElse(1) == 0 ? Verdict.VERDICT_MET : Verdict.VERDICT_UNMET,
        ArtifactKind.ARTIFACT_KIND_COMMAND,
        text + (text.isEmpty() || text.endsWith("\n") ? "" : "\n") + "[postern] " + ending + ".\n");
  }
}
