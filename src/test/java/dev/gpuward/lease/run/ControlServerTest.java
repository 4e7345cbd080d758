package dev.gpuward.lease.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.JsonObject;
import dev.gpuward.lease.wire.ControlSockets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ControlServerTest {
  private static final class NoEngines implements ControlServer.Engines {
    @Override
    public List<JsonObject> describe() {
      return List.of();
    }

    @Override
    public List<FrontedEngine> named(Optional<String> name) {
      return List.of();
    }
  }

  @Test
  void aStartingProcessKeepsItsSocketWhileAnotherRemovesDeadOnes(@TempDir Path folder)
      throws Exception {
    var sockets = new ControlSockets(folder);
    var isOver = new AtomicBoolean();
    var remover =
        new FutureTask<>(
            () -> {
              while (!isOver.get()) {
                sockets.prepareOwn();
              }
              return null;
            });
    Thread.ofPlatform().daemon().start(remover);
    var warnings = new ArrayList<String>();

    try {
      for (int round = 0; round < 1000; round++) {
        try (var _ = ControlServer.start(sockets, new NoEngines(), warnings::add)) {
          assertThat(folder).as("round " + round).isDirectoryContaining("glob:**.sock");
        }
      }
    } finally {
      isOver.set(true);
    }

    remover.get();
    assertThat(warnings).isEmpty();
    assertThat(folder).isEmptyDirectory();
  }
}
