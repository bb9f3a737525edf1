package dev.postern.agent.actions;

import com.google.protobuf.ByteString;
import dev.postern.agent.masking.Redactor;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.ActResponse;
import dev.postern.support.job.Artifacts;
import dev.postern.support.masking.Scrubber;

/** Builds responses to actions. Long text is masked first, and then cut between lines. */
public final class ActResponses {
  public static final int MAX_BYTES = 256 * 1024;

  private ActResponses() {}

  public static ActResponse met(ArtifactKind kind, String text) {
    return of(Verdict.VERDICT_MET, kind, text);
  }

  public static ActResponse unmet(ArtifactKind kind, String text) {
    return of(Verdict.VERDICT_UNMET, kind, text);
  }

  public static ActResponse of(Verdict verdict, ArtifactKind kind, String text) {
    return ActResponse.newBuilder()
        .setVerdict(verdict)
        .setKind(kind)
        .setContent(ByteString.copyFromUtf8(text))
        .build();
  }

  /** Cuts text to the size limit. A picture or a patch is never cut, being of use only whole. */
  static ActResponse limited(ActResponse answer, Redactor redactor) {
    if (answer.getContent().size() <= MAX_BYTES
        || Artifacts.isPixels(answer.getKind())
        || answer.getKind() == ArtifactKind.ARTIFACT_KIND_PATCH) {
      return answer;
    }
    String text = answer.getContent().toStringUtf8();
    int end = answer.getContent().substring(0, MAX_BYTES).toStringUtf8().lastIndexOf('\n') + 1;
    long lines = text.substring(0, end).lines().count();
    String note = "[postern] This is cut after " + lines + " lines, at the limit of 256 KiB.\n";
    return answer.toBuilder()
        .setContent(ByteString.copyFromUtf8(redactor.cut(text, 0, end) + note))
        .build();
  }

  /**
   * The whole lines in the last {@code bytes} of some output. The {@code tail} has {@link
   * Scrubber#REACH} bytes more, where a match could start.
   */
  public static String end(ByteString tail, int bytes, Redactor redactor) {
    String text = tail.toStringUtf8();
    if (tail.size() <= bytes) {
      return text;
    }
    int lineEnd =
        text.indexOf('\n', tail.substring(0, tail.size() - bytes).toStringUtf8().length());
    return "[postern] Earlier lines are left out.\n"
        + (lineEnd < 0 ? "" : redactor.cut(text, lineEnd + 1, text.length()));
  }
}
