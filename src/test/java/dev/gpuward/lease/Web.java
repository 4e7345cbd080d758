package dev.gpuward.lease;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** An engine's client. */
public final class Web {
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(10_000 + (int) (ProcessHandle.current().pid() % 200) * 100);

  private static final Queue<DatagramSocket> RESERVATIONS = new ConcurrentLinkedQueue<>();

  private Web() {}

  /**
   * Never the same one twice, and below those that the kernel gives to clients in the meantime.
   * This JVM keeps the UDP port of the same number, so that the tests of another JVM pass over a
   * port that has been chosen here and is not listened at yet.
   */
  public static int freePort() {
    while (true) {
      int port = NEXT_PORT.incrementAndGet();
      try {
        RESERVATIONS.add(new DatagramSocket(port, InetAddress.getLoopbackAddress()));
        new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
        return port;
      } catch (IOException _) {
        // It is taken.
      }
    }
  }

  /** The status, a space and the body. An empty body makes it a GET. */
  public static String call(int port, String path, String body) {
    try {
      HttpURLConnection connection = open(port, path, body);
      int status = connection.getResponseCode();
      try (InputStream in =
          status == 200 ? connection.getInputStream() : connection.getErrorStream()) {
        return status + " " + new String(in.readAllBytes(), UTF_8).strip();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static HttpURLConnection open(int port, String path, String body) throws IOException {
    var connection =
        (HttpURLConnection) URI.create("http://127.0.0.1:" + port + path).toURL().openConnection();
    if (!body.isEmpty()) {
      connection.setDoOutput(true);
      // Java would silently send a buffered body again if the connection were cut.
      connection.setFixedLengthStreamingMode(body.length());
      connection.setRequestProperty("Content-Type", "application/json");
      connection.getOutputStream().write(body.getBytes(UTF_8));
    }
    return connection;
  }

  public static CompletableFuture<String> later(int port, String path, String body) {
    return CompletableFuture.supplyAsync(() -> call(port, path, body), Thread::startVirtualThread);
  }

  /** A message up to its first empty line. The body stays in the stream. */
  public static String head(InputStream in) throws IOException {
    var text = new StringBuilder();
    while (!text.toString().endsWith("\r\n\r\n")) {
      int next = in.read();
      if (next < 0) {
        throw new IOException("the connection was closed in the middle of the headers");
      }
      text.append((char) next);
    }
    return text.toString();
  }
}
