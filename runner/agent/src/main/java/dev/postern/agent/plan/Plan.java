package dev.postern.agent.plan;

import dev.postern.proto.Settings;

/**
 * How to run the application.
 *
 * @param settings with directory, setup and start filled in
 * @param detected a sentence on what was detected; empty if nothing was
 */
public record Plan(Settings settings, RuntimeWish runtime, String detected) {}
