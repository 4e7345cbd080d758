package dev.gpuward.lease.front;

import io.netty.handler.codec.http.HttpRequest;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Tells the requests that ask an engine for no work from those that do. Paths are given without /v1
 * or /api.
 *
 * @param prefix what the engine has before all of its paths
 * @param polled the paths that web pages and monitors ask for again and again
 * @param eventStreams the endings of the paths whose answer never ends
 * @param pathsWithoutGpu the paths, with all below them, at which no request needs the GPU
 * @param transferPaths the paths, with all below them, at which models are downloaded or uploaded
 * @param workingGets the beginnings of the paths at which a GET does work. If they are not known,
 *     any GET may, unless it is polled.
 * @param hasWebPage whether "/" is a page for people, and not a health check
 * @param checksHost whether the engine refuses a name that it does not know in the Host header, as
 *     long as it listens on loopback
 */
public record Routes(
    String prefix,
    List<String> polled,
    List<String> eventStreams,
    List<String> pathsWithoutGpu,
    List<String> transferPaths,
    Optional<List<String>> workingGets,
    boolean hasWebPage,
    boolean checksHost) {
  /** These are conventions of the web and of Kubernetes, and belong to no one engine. */
  private static final Set<String> HEALTH =
      Set.of("/health", "/healthz", "/ready", "/readyz", "/livez", "/ping");

  boolean isHealth(HttpRequest request) {
    String path = path(request);
    return Set.of("GET", "HEAD").contains(request.method().name())
        && (path.isEmpty() ? !hasWebPage : HEALTH.contains(path));
  }

  public Gate.Need need(HttpRequest request) {
    String path = path(request);
    // A browser asks before it sends a request to another site, and sends nothing if that is
    // refused.
    String method =
        request.method().name().equals("OPTIONS")
            ? request.headers().get("Access-Control-Request-Method", "HEAD")
            : request.method().name();
    if (method.equals("HEAD") || isHealth(request)) {
      return Gate.Need.QUIET;
    }
    if (!method.equals("GET")) {
      if (isAtOrBelow(transferPaths, path)) {
        return Gate.Need.TRANSFER;
      }
      return isAtOrBelow(pathsWithoutGpu, path) ? Gate.Need.VISIT : Gate.Need.WORK;
    }
    if (path.equals("/favicon.ico") || polled.contains(path)) {
      return isWebSocket(request) || isEventStream(path) ? Gate.Need.FEED : Gate.Need.QUIET;
    }
    if (isWebSocket(request)
        || workingGets.stream().flatMap(List::stream).anyMatch(path::startsWith)) {
      return Gate.Need.WORK;
    }
    if (workingGets.isEmpty()) {
      return path.isEmpty() && accepts(request, "text/html") ? Gate.Need.VISIT : Gate.Need.WORK;
    }
    if (isEventStream(path) || accepts(request, "text/event-stream")) {
      return Gate.Need.FEED;
    }
    return path.isEmpty() || accepts(request, "text/html") ? Gate.Need.VISIT : Gate.Need.QUIET;
  }

  private static boolean isAtOrBelow(List<String> known, String path) {
    return known.stream().anyMatch(start -> (path + "/").startsWith(start + "/"));
  }

  static boolean isWebSocket(HttpRequest request) {
    return request.headers().contains("Upgrade", "websocket", true);
  }

  private static boolean accepts(HttpRequest request, String type) {
    return request.headers().get("Accept", "").contains(type);
  }

  private boolean isEventStream(String path) {
    return eventStreams.stream().anyMatch(path::endsWith);
  }

  private String path(HttpRequest request) {
    String path = request.uri().replaceFirst("/?(\\?.*)?$", "");
    return (path.startsWith(prefix) ? path.substring(prefix.length()) : path)
        .replaceFirst("^/(v1|api)(?=/)", "");
  }
}
