package dev.postern.agent.plan;

import dev.postern.proto.Health;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * How to run the application.
 *
 * @param setup empty for none
 * @param port the port that the settings fix, if they do
 */
public record Plan(
    Path directory,
    String setup,
    String start,
    Optional<Integer> port,
    Health health,
    Map<String, String> variables) {}
