package dev.gpuward.lease.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.Text;
import dev.gpuward.lease.engine.EngineCommandLine;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContainerTest {
  @ParameterizedTest
  @CsvSource({
    "docker run --name box image, , docker box",
    "/usr/bin/podman run --name=box image, , /usr/bin/podman box",
    "./start.sh, box, docker box",
    "docker run image, , ",
    "train --name box run, , "
  })
  void itIsFoundInTheCommandOrNamed(String line, String named, String expected) {
    assertThat(
            Container.of(
                    new EngineCommandLine(Text.words(line), Map.of()), Optional.ofNullable(named))
                .map(container -> container.runtime() + " " + container.name()))
        .isEqualTo(Optional.ofNullable(expected));
  }
}
