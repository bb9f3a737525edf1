package dev.postern.controller.policy;

import dev.postern.support.config.Section;
import java.util.Optional;
import java.util.Set;

/**
 * Replaces the name in a policy's "extends" by the baseline itself, so that the policy's text, its
 * hash and its ledger entry hold all that decides.
 */
final class Baselines {
  static final String KEY = "extends";

  private static final int MAX_DEPTH = 8;

  /** Appending to these cannot loosen what an included file says. */
  private static final Set<String> EXTENSIBLE = Set.of("rules", "cover");

  private Baselines() {}

  /** Also refuses a file, among all of them, that sets a key twice. */
  static Section inline(Section file) {
    return inline(file, 0);
  }

  private static Section inline(Section file, int depth) {
    file.refuseRepeatedKeys(EXTENSIBLE);
    if (depth == MAX_DEPTH && file.has(KEY)) {
      throw file.problem(KEY, "leads through more than " + MAX_DEPTH + " baselines");
    }
    return of(file).map(baseline -> file.with(KEY, inline(baseline, depth + 1))).orElse(file);
  }

  /** The one that a file extends directly. */
  static Optional<Section> of(Section file) {
    return file.hasSection(KEY)
        ? Optional.of(file.section(KEY))
        : file.parsed(KEY, name -> PolicyOrigin.of(name, file.path(KEY).orElseThrow()).read());
  }

  /** Puts {@code required} under all else, unless it is there already. Both are inlined. */
  static Section require(Section policy, Section required) {
    return policy.canonicalText().equals(required.canonicalText())
        ? policy
        : policy.with(KEY, of(policy).map(own -> require(own, required)).orElse(required));
  }
}
