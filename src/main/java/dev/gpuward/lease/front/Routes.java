package dev.gpuward.lease.front;

import java.util.List;
import java.util.Set;

/**
 * Tells the requests that ask an engine for no work from those that do.
 *
 * @param polled the paths that web pages and monitors ask for again and again, without /v1 or /api
 * @param eventStreams the endings of the paths whose answer never ends
 * @param hasWebPage whether "/" is a page for people, and not a health check
 */
public record Routes(List<String> polled, List<String> eventStreams, boolean hasWebPage) {
  /** These are conventions of the web and of Kubernetes, and belong to no one engine. */
  private static final Set<String> HEALTH =
      Set.of("/health", "/healthz", "/ready", "/readyz", "/livez", "/ping");

  boolean isHealth(String path) {
    return path.isEmpty() ? !hasWebPage : HEALTH.contains(withoutPrefix(path));
  }

  boolean isPolled(String path) {
    return path.equals("/favicon.ico") || polled.contains(withoutPrefix(path));
  }

  boolean isEventStream(String path) {
    return eventStreams.stream().anyMatch(path::endsWith);
  }

  private static String withoutPrefix(String path) {
    return path.replaceFirst("^/(v1|api)(?=/)", "");
  }
}
