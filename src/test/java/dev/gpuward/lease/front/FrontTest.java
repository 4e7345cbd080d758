package dev.gpuward.lease.front;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.Spelling;
import dev.gpuward.lease.MockEngine;
import dev.gpuward.lease.Rig;
import dev.gpuward.lease.Web;
import dev.gpuward.lease.engine.EngineKinds;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FrontTest {
  private final Gate gate = new Gate(true, () -> {});
  private HttpListener listener;
  private int port;

  @AfterEach
  void close() {
    listener.close();
  }

  private void listen(int engine, long timeout) throws IOException {
    port = Web.freePort();
    gate.leadTo(
        new Gate.Upstream(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), engine), Optional::empty));
    listener =
        new Front(Front.parse("--front", Integer.toString(port)), timeout)
            .listen(
                "chat",
                gate,
                EngineKinds.routes(Spelling.choose("engine", "ollama", EngineKinds.ALL), ""),
                _ -> {});
  }

  private Socket send(String text) throws IOException {
    var client = new Socket(InetAddress.getLoopbackAddress(), port);
    client.getOutputStream().write(text.getBytes(ISO_8859_1));
    return client;
  }

  @Test
  void aRequestWaitsAtAClosedGateAndItsStreamCountsUntilItsEnd() throws Exception {
    try (var engine = new MockEngine(0, Optional.empty())) {
      listen(engine.url().getPort(), 60_000);
      HttpURLConnection request = Web.open(port, "/v1/completions", "40");
      request.getOutputStream().close();
      Rig.await(() -> "demand", () -> gate.demand().equals(Optional.of(Gate.Need.WORK)));
      assertThat(engine.calls).isEmpty();

      gate.set(Gate.Opening.OPEN);
      gate.set(Gate.Opening.CLOSED);
      var lines = new BufferedReader(new InputStreamReader(request.getInputStream(), UTF_8));

      assertThat(lines.readLine()).isEqualTo("data: 0");
      assertThat(gate.isEmpty()).isFalse();
      assertThat(lines.lines()).contains("data: [DONE]");
      Rig.await(() -> "the gate to empty", gate::isEmpty);
    }
  }

  @Test
  void healthIsAnsweredHereALookIsQuietAndAClientThatLeavesAsksNoMore() throws Exception {
    listen(1, 60_000);
    assertThat(List.of(Web.call(port, "/health", ""), Web.call(port, "/", "")))
        .allMatch(reply -> reply.startsWith("200"));
    assertThat(gate.demand()).isEmpty();

    Socket client = send("GET /v1/models?x=1 HTTP/1.1\r\n\r\n");
    Rig.await(() -> "demand", () -> gate.demand().equals(Optional.of(Gate.Need.QUIET)));
    client.close();
    Rig.await(() -> "no demand", () -> gate.demand().isEmpty());
  }

  @Test
  void aRequestThatHangsHoldsUpNoDrainOnceItsClientHasGone() throws Exception {
    try (var engine = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      listen(engine.getLocalPort(), 60_000);
      gate.set(Gate.Opening.OPEN);
      Socket client = send("POST /hang HTTP/1.1\r\n\r\n");
      Rig.await(() -> "the request", () -> !gate.isEmpty());

      client.close();

      Rig.await(() -> "the gate to empty", gate::isEmpty);
    }
  }

  @Test
  void aDrainWaitsForAPullLongerThanForARequestThatOnlyReads() throws Exception {
    try (var engine = new ServerSocket(0, 2, InetAddress.getLoopbackAddress())) {
      listen(engine.getLocalPort(), 60_000);
      gate.set(Gate.Opening.OPEN);
      try (Socket _ = send("POST /api/pull HTTP/1.1\r\n\r\n");
          Socket pull = engine.accept();
          Socket _ = send("POST /api/show HTTP/1.1\r\n\r\n");
          Socket _ = engine.accept()) {
        Thread.sleep(Relay.LONGEST_LOOK + 200);
        assertThat(gate.isEmpty()).isFalse();

        pull.shutdownOutput();

        Rig.await(() -> "the gate to empty", gate::isEmpty);
      }
    }
  }

  @Test
  void whatWaitsIsBoundedInTimeAndNumberAndHearsWhy() throws Exception {
    listen(1, 300);
    gate.explain("train has the whole card");
    assertThat(Web.call(port, "/v1/completions", "1"))
        .startsWith("503")
        .contains("has waited 0.3 s, and train has the whole card");

    Rig.await(() -> "that request to leave", () -> gate.demand().isEmpty());
    IntStream.range(0, Gate.MOST_WAITING).forEach(_ -> gate.join(Gate.Need.WORK));
    assertThat(Web.call(port, "/v1/completions", "1"))
        .startsWith("503")
        .contains("256 requests are waiting already");

    try (Socket client = send("\026\003 hello\r\n\r\n")) {
      assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 400");
    }
  }

  @Test
  void aWebSocketPassesBothWaysAndAPagesFeedHoldsUpNoDrain() throws Exception {
    try (var engine = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      listen(engine.getLocalPort(), 60_000);
      gate.set(Gate.Opening.OPEN);
      try (Socket client =
              send("GET /ws?id=1 HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
          Socket served = engine.accept()) {
        assertThat(Web.head(served.getInputStream()))
            .contains("Connection: Upgrade", "Upgrade: websocket");
        served
            .getOutputStream()
            .write(
                "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\n\r\n\201"
                    .getBytes(ISO_8859_1));
        assertThat(Web.head(client.getInputStream())).contains("Connection: Upgrade");
        client.getOutputStream().write(0x82);
        assertThat(List.of(client.getInputStream().read(), served.getInputStream().read()))
            .containsExactly(0x81, 0x82);
        assertThat(gate.isEmpty()).isTrue();
      }
    }
  }

  @Test
  void aResponseThatTheEngineBreaksOffIsNotPassedOnAsWhole() throws Exception {
    try (var engine = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      listen(engine.getLocalPort(), 60_000);
      gate.set(Gate.Opening.OPEN);
      try (Socket client = send("POST /api/chat HTTP/1.1\r\n\r\n")) {
        try (Socket served = engine.accept()) {
          Web.head(served.getInputStream());
          served
              .getOutputStream()
              .write(
                  "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"
                      .getBytes(UTF_8));
        }

        assertThat(new String(client.getInputStream().readAllBytes(), UTF_8)).endsWith("half\r\n");
      }
    }
  }

  @Test
  void aConnectionBeyondTheLimitIsRefusedAtOnceAndALaterOneIsNot() throws Exception {
    listen(1, 60_000);
    var open = new ArrayList<Socket>();
    try {
      while (open.size() <= HttpListener.MOST_CONNECTIONS) {
        open.add(send(""));
      }

      assertThat(new String(open.getLast().getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 503")
          .contains("1024 connections are open already");
    } finally {
      for (Socket socket : open) {
        socket.close();
      }
    }
    Rig.await(() -> "room", () -> Web.call(port, "/health", "").startsWith("200"));
  }

  @Test
  void aClientOfHttp2IsRefusedAndStartsNoEngine() throws Exception {
    listen(1, 300);
    try (Socket client = send("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")) {
      assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 400")
          .contains("{\"error\":{\"type\":\"gpuward\",\"message\":\"the request is not");
    }
  }
}
