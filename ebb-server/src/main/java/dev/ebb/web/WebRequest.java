package dev.ebb.web;

import org.jspecify.annotations.Nullable;

/**
 * A GET or HEAD. Missing headers are empty, and {@code key} is the query's parameter of that name.
 */
public record WebRequest(
    String path, @Nullable String key, String host, String authorization, boolean isLoopback) {}
