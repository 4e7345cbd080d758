package dev.gpuward.lease.engine;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A server, and how to speak to it.
 *
 * @param loadTime how long it may take to become ready
 */
public record Engine(EngineKind kind, Http http, EngineAdapter adapter, long loadTime) {
  public static final long USUAL_LOAD_TIME = 10 * Durations.MINUTE;

  public URI url() {
    return http.base();
  }

  /** An error calls the text by {@code name}, and does not repeat it, as it may hold a password. */
  public static URI url(String name, String text) {
    try {
      var url = new URI(text.strip().replaceFirst("/+$", ""));
      if ("http".equals(url.getScheme())
          && url.getHost() != null
          && url.getUserInfo() == null
          && url.getPort() <= 0xffff
          && url.getPort() != 0) {
        return url;
      }
    } catch (URISyntaxException _) {
      // The error below covers this case too.
    }
    throw new Failure(
        name + " must be like http://127.0.0.1:8080, with a fixed port and no password");
  }

  public static InetSocketAddress address(URI url) {
    return new InetSocketAddress(url.getHost(), url.getPort() < 0 ? 80 : url.getPort());
  }

  /** The first line that is not blank. */
  public static String keyIn(Path file) {
    try {
      return Files.readString(file)
          .replace("\ufeff", "")
          .strip()
          .lines()
          .findFirst()
          .orElseThrow(() -> new Failure("the key file " + file + " is empty"))
          .strip();
    } catch (IOException e) {
      throw Failure.of("cannot read the key file " + file, e);
    }
  }
}
