package dev.postern.agent.app;

import dev.postern.proto.CacheReason;
import java.util.List;

/** Whether setup's installs can run apart from its other commands, and so can be skipped. */
public sealed interface SetupSplit {
  /** A digest of the files that the installs read. */
  String inputs();

  /** Each list has the application's command, and then that of each of the plan's services. */
  record Separate(List<String> installs, List<String> builds, String inputs)
      implements SetupSplit {}

  record Whole(CacheReason reason, String inputs) implements SetupSplit {}
}
