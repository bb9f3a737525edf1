package dev.postern.gateway.access;

/** An enrolled runner. It gets the jobs of one tenant's pool. */
public record Runner(String id, String tenant, String pool) {}
