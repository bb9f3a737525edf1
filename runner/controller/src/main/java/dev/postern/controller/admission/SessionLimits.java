package dev.postern.controller.admission;

import dev.postern.document.Times;
import dev.postern.proto.Session;
import dev.postern.support.config.Section;
import dev.postern.support.job.SpecRules;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** A profile's "sessions" section. */
public record SessionLimits(Duration idle, Duration lifetime) {
  /** A lifetime that the profile states binds its sessions too, unless they have their own. */
  static SessionLimits from(Section profile) {
    Section section = profile.section("sessions").only("idle", "lifetime");
    for (String key : section.keys()) {
      if (section.duration(key, SpecRules.LONGEST_SESSION).compareTo(SpecRules.LONGEST_SESSION)
          > 0) {
        throw section.problem(key, "may be at most 8h");
      }
    }
    return new SessionLimits(
        section.duration("idle", Duration.ofMinutes(30)),
        section.duration("lifetime", profile.duration("lifetime", SpecRules.LONGEST_SESSION)));
  }

  public Duration idleFor(Session asked) {
    return asked.hasIdle()
        ? Collections.min(List.of(idle, Times.toDuration(asked.getIdle())))
        : idle;
  }
}
