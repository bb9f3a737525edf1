package dev.postern.controller.release;

import com.google.protobuf.ByteString;
import dev.postern.controller.policy.Policy;
import dev.postern.controller.policy.PolicyDecision;
import dev.postern.controller.policy.PolicyInput;
import dev.postern.controller.policy.Rule;
import dev.postern.proto.agent.LogTail;
import dev.postern.proto.agent.TailLogsRequest;
import dev.postern.proto.agent.TailLogsResponse;
import dev.postern.proto.state.AttemptState;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;

/**
 * Masks a log that is still being written, through the same stream as the whole log will go. It
 * gives only whole lines that no later text can change. One thread uses it.
 */
public final class GrowingLog {
  /** Reads from the agent. Empty while that cannot be reached. */
  public interface Source {
    Optional<TailLogsResponse> read(TailLogsRequest request);
  }

  private final String name;
  private final AttemptState state;
  private final Policy policy;
  private final ByteArrayOutputStream masked = new ByteArrayOutputStream();
  private List<String> seen = List.of();
  private OutputStream masking;
  private long offset;
  private long maskedLines;
  private long lines;

  /** {@code lines} have been given already. */
  GrowingLog(String name, AttemptState state, Policy policy, long lines) {
    this.name = name;
    this.state = state;
    this.policy = policy;
    this.lines = lines;
    masking = ContentCleaner.knowing(state, seen).scrubber(policy).stream(masked);
  }

  /**
   * Empty once it has caught up, or the log is not open. Otherwise it may still have no line to
   * give.
   */
  public Optional<ByteString> next(Source agent) throws IOException {
    TailLogsResponse answer =
        agent
            .read(TailLogsRequest.newBuilder().setName(name).setOffset(offset).build())
            .orElse(TailLogsResponse.getDefaultInstance());
    Optional<LogTail> part =
        answer.getLogsList().stream()
            .filter(each ->
                each.getName().equals(name)
                    && each.hasOffset()
                    && each.getOffset() == offset
                    && !each.getContent().isEmpty())
            .findFirst();
    if (part.isEmpty() || answer.getSeenSecretsOverflowed()) {
      return Optional.empty();
    }
    if (!answer.getSeenSecretsList().equals(seen)) {
      // A stream knows a fixed set of secrets, so it starts again, and passes over what was given.
      seen = answer.getSeenSecretsList();
      masked.reset();
      masking = ContentCleaner.knowing(state, seen).scrubber(policy).stream(masked);
      offset = 0;
      maskedLines = 0;
      return Optional.of(ByteString.EMPTY);
    }
    part.get().getContent().writeTo(masking);
    offset += part.get().getContent().size();
    masking.flush();
    return Optional.of(takeNewLines());
  }

  private ByteString takeNewLines() {
    byte[] bytes = masked.toByteArray();
    int start = 0;
    int end = 0;
    for (int at = 0; at < bytes.length; at++) {
      if (bytes[at] == '\n') {
        end = at + 1;
        start = ++maskedLines <= lines ? end : start;
      }
    }
    lines = Math.max(lines, maskedLines);
    masked.reset();
    masked.write(bytes, end, bytes.length - end);
    return ByteString.copyFrom(bytes, start, end - start);
  }

  /** How many it has given. */
  public long lines() {
    return lines;
  }

  String name() {
    return name;
  }

  /** The rule that releases this log whatever it turns out to hold, if there is one. */
  Optional<Rule> releasingRule(Policy current) {
    PolicyDecision decision =
        policy.decide(PolicyInput.ofUnwrittenLog(name, AttemptGate.factsOf(state)));
    return decision
        .rule()
        .filter(_ ->
            decision.action() == Rule.Action.ALLOW
                && current.hash().equals(policy.hash())
                && seen.isEmpty()
                && state.getAssignment().getCoverList().containsAll(policy.cover()));
  }
}
