package dev.gpuward.fleet.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.gpuward.base.Addresses;
import dev.gpuward.base.Failure;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Serves /metrics. The machine is read for each scrape, and for one at a time. */
public final class Exporter implements AutoCloseable {

  private static final String PLAIN = "text/plain; charset=utf-8";
  private static final int MOST_CONNECTIONS = 64;

  private final HttpServer server;
  private final Supplier<String> metrics;
  private final Consumer<String> log;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** {@code address} is HOST:PORT. There is no default host: the user says who may ask. */
  public Exporter(String address, Supplier<String> metrics, Consumer<String> log) {
    this.metrics = metrics;
    this.log = log;
    InetSocketAddress place = Addresses.parse("--listen", address);
    // A client that never finishes its request must not keep its place.
    System.setProperty("sun.net.httpserver.maxReqTime", "10");
    System.setProperty("jdk.httpserver.maxConnections", String.valueOf(MOST_CONNECTIONS));
    try {
      server = HttpServer.create(place, 0);
    } catch (IOException e) {
      throw Failure.of("cannot listen on " + address, e);
    }
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
  }

  public int port() {
    return server.getAddress().getPort();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      if (!"/metrics".equals(exchange.getRequestURI().getPath())) {
        send(exchange, 404, PLAIN, "The metrics are at /metrics.\n");
      } else if (!exchange.getRequestMethod().equals("GET")) {
        exchange.getResponseHeaders().set("Allow", "GET");
        exchange.sendResponseHeaders(405, -1);
      } else {
        scrape(exchange);
      }
    }
  }

  private void scrape(HttpExchange exchange) throws IOException {
    try {
      send(exchange, 200, PrometheusTextFormatWriter.CONTENT_TYPE, read());
    } catch (RuntimeException e) {
      log.accept("a scrape failed: " + (e instanceof Failure ? e.getMessage() : e));
      send(exchange, 500, PLAIN, "The machine could not be read.\n");
    }
  }

  private synchronized String read() {
    return metrics.get();
  }

  private static void send(HttpExchange exchange, int status, String type, String text)
      throws IOException {
    byte[] body = text.getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", type);
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdown();
  }
}
