package dev.gpuward.lease.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ControlSocketsTest {
  @TempDir Path folder;

  private static ServerSocketChannel listen(Path socket) throws IOException {
    return ServerSocketChannel.open(StandardProtocolFamily.UNIX)
        .bind(UnixDomainSocketAddress.of(socket));
  }

  @Test
  void aSocketIsRemovedOnlyIfNobodyListensWhateverPidItNames() throws IOException {
    Path ofAnotherNamespace = folder.resolve("99999999-0000.sock");
    Path ofAKilledProcess = folder.resolve("1-0000.sock");
    listen(ofAKilledProcess).close();

    try (var _ = listen(ofAnotherNamespace)) {
      new ControlSockets(folder).prepareOwn();
    }

    assertThat(ofAnotherNamespace).exists();
    assertThat(ofAKilledProcess).doesNotExist();
  }

  @Test
  void aProcessThatEndsWhileItIsAskedHasNoEngines() throws Exception {
    try (var front = listen(folder.resolve("1-0000.sock"))) {
      var listing = CompletableFuture.supplyAsync(() -> new ControlSockets(folder).list(_ -> {}));

      // Closing it with most of the request unread resets the connection, as a kill would.
      try (SocketChannel asker = front.accept()) {
        asker.read(ByteBuffer.allocate(1));
      }

      assertThat(listing.get().engines()).isEmpty();
    }
  }
}
