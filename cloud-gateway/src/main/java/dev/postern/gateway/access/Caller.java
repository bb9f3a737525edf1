package dev.postern.gateway.access;

/** Whoever holds an API token: its tenant, and the name that the token was given. */
public record Caller(String tenant, String name) {}
