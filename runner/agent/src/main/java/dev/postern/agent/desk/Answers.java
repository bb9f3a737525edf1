package dev.postern.agent.desk;

import com.google.protobuf.ByteString;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.ActResponse;

/** Makes answers. Text is cut only between lines, since half a secret would not be masked. */
public final class Answers {
  public static final int MAX_BYTES = 256 * 1024;

  private Answers() {}

  public static ActResponse met(ArtifactKind kind, String text) {
    return of(Verdict.VERDICT_MET, kind, text);
  }

  public static ActResponse unmet(ArtifactKind kind, String text) {
    return of(Verdict.VERDICT_UNMET, kind, text);
  }

  public static ActResponse of(Verdict verdict, ArtifactKind kind, String text) {
    ByteString bytes = ByteString.copyFromUtf8(text);
    if (bytes.size() > MAX_BYTES) {
      String start = bytes.substring(0, MAX_BYTES).toStringUtf8();
      String whole = start.substring(0, start.lastIndexOf('\n') + 1);
      bytes =
          ByteString.copyFromUtf8(
              whole
                  + "[postern] This is cut after "
                  + whole.lines().count()
                  + " lines, at the limit of 256 KiB.\n");
    }
    return ActResponse.newBuilder().setVerdict(verdict).setKind(kind).setContent(bytes).build();
  }

  /** The end of something longer, from its first whole line. */
  public static String end(String tail) {
    return "[postern] Earlier lines are left out.\n"
        + (tail.contains("\n") ? tail.substring(tail.indexOf('\n') + 1) : "");
  }
}
