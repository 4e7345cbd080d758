package dev.gpuward.lease.front;

import static org.assertj.core.api.Assertions.assertThatCode;

import dev.gpuward.lease.Web;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

class HttpListenerTest {
  /** Many rounds are needed, because the port stays taken only if the two threads meet badly. */
  @Test
  void aPortIsFreeAsSoonAsItsListenerIsClosed() {
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Web.freePort());

    for (int round = 0; round < 3000; round++) {
      HttpListener.open(address, _ -> {}, _ -> {}).close();

      assertThatCode(() -> new ServerSocket(address.getPort(), 1, address.getAddress()).close())
          .as("round %d", round)
          .doesNotThrowAnyException();
    }
  }
}
