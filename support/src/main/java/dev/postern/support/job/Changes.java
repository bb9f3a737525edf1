package dev.postern.support.job;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.proto.Change;
import dev.postern.proto.ChangeOrBuilder;

/** A change's page and detail leave as one excerpt, with the page on its first line. */
public final class Changes {
  private Changes() {}

  public static String excerptOf(ChangeOrBuilder change) {
    return change.getPage() + "\n" + change.getDetail();
  }

  @CanIgnoreReturnValue
  public static Change.Builder withExcerpt(Change.Builder change, String text) {
    int end = text.indexOf('\n');
    return end < 0
        ? change.setPage(text).clearDetail()
        : change.setPage(text.substring(0, end)).setDetail(text.substring(end + 1));
  }
}
