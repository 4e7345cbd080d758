package dev.gpuward.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.os.Child;
import dev.gpuward.os.Descriptor;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class InheritedStateTest {
  /** Prints its inherited descriptors while it has a file open, as the JVM's own threads may. */
  static final class WithOpenFile {
    public static void main(String[] words) throws IOException {
      try (var _ = Descriptor.ofNullDevice()) {
        System.out.print(InheritedState.read().descriptors());
      }
    }
  }

  @Test
  void aFileThatThisProcessOpenedIsNotInherited() throws Exception {
    Child.Output output =
        Machines.exec(
            "sh",
            "-c",
            "exec \"$0\" -cp target/classes:target/test-classes \"$1\" 7</dev/null",
            System.getProperty("java.home") + "/bin/java",
            WithOpenFile.class.getName());

    assertThat(output.stdout()).as(output.stderr()).isEqualTo("[0, 1, 2, 7]");
  }
}
