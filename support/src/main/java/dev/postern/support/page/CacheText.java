package dev.postern.support.page;

import dev.postern.proto.CacheUse;

/** What a report says of the dependency cache. */
public final class CacheText {
  private CacheText() {}

  /** It follows "Cache: ", and has no full stop. */
  public static String of(CacheUse use) {
    String result =
        switch (use.getResult()) {
          case CACHE_RESULT_HIT -> "hit";
          case CACHE_RESULT_PARTIAL -> "partial hit";
          case CACHE_RESULT_MISS -> "miss";
          case CACHE_RESULT_UNSPECIFIED, UNRECOGNIZED -> "unknown";
        };
    return result
        + switch (use.getReason()) {
          case CACHE_REASON_UNSPECIFIED -> ", so the install was skipped";
          case CACHE_REASON_OFF -> ", because the runner keeps no cache for this job";
          case CACHE_REASON_NONE_SAVED -> ", because none is saved yet for this branch or its base";
          case CACHE_REASON_CHANGED ->
              ", because a lock file, a manifest, a command or a variable has changed";
          case CACHE_REASON_UNUSABLE -> ", because the cache was damaged or came too slowly";
          case CACHE_REASON_RETRIED -> ", because setup or start failed with the cache in place";
          case CACHE_REASON_OWN_SETUP -> ", but setup ran as the settings ask";
          case CACHE_REASON_INSTALL_SCRIPTS ->
              ", but the install ran, because the project has install scripts of its own";
          case CACHE_REASON_LOCAL_PACKAGES ->
              ", but the install ran, because it takes packages from the project's own files";
          case CACHE_REASON_OTHER_FILES ->
              ", but the install ran, because the cache cannot hold all that it makes";
          case CACHE_REASON_BUILD -> ", and setup ran, because it builds the commit's code";
          case CACHE_REASON_UNPINNED ->
              ", but the install ran, because a dependency follows a git branch or tag";
          case UNRECOGNIZED -> "";
        };
  }
}
