package dev.gpuward;

import static dev.gpuward.Machines.ubuntu;
import static dev.gpuward.survey.sample.Model.RX_7900_XTX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.os.Child;
import dev.gpuward.survey.sample.FakeMachine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** fix with the real usermod, for a service's account, on a throwaway root. */
@Tag("programs")
class FixIT {
  @TempDir Path folder;

  /** Only root may give a file away and enter another root. */
  private static Child.Output asRoot(Object... command) throws Exception {
    return Machines.exec(
        Stream.concat(
                System.getProperty("user.name").equals("root")
                    ? Stream.of()
                    : Stream.of("sudo", "-n"),
                Arrays.stream(command))
            .toArray());
  }

  private Child.Output fix(Object... words) throws Exception {
    return asRoot(
        Stream.concat(
                Stream.of(
                    "env",
                    "-u",
                    "SUDO_USER",
                    "XDG_STATE_HOME=" + folder,
                    "target/gpuward/bin/gpuward",
                    "fix",
                    "--yes"),
                Arrays.stream(words))
            .toArray());
  }

  @AfterEach
  void handBack() throws Exception {
    asRoot("chown", "-hR", System.getProperty("user.name"), folder);
  }

  @Test
  void joinsTheGroupOnceAndLeavesItOnUndo() throws Exception {
    Path root =
        Machines.unpack(
            ubuntu().with(RX_7900_XTX).ollama("gfx1100").outsideRenderGroup().file("/dev/kfd", ""),
            folder);
    Files.setPosixFilePermissions(
        root.resolve("dev/kfd"), PosixFilePermissions.fromString("rw-rw----"));
    assertThat(asRoot("chgrp", FakeMachine.RENDER, root.resolve("dev/kfd")).stderr()).isEmpty();

    assertThat(fix("--root", root).stdout()).contains("usermod", "Nothing is left");
    assertThat(root.resolve("etc/group")).content().contains("render:x:992:ollama\n");
    assertThat(fix("--root", root).stdout()).contains("no finding to fix");
    assertThat(fix("--undo", "--root", root).exit()).isZero();
    assertThat(root.resolve("etc/group")).content().contains("render:x:992:\n");

    // usermod refuses while another program holds the file's lock.
    Files.writeString(root.resolve("etc/group.lock"), "busy");
    assertThat(fix("--root", root).exit()).isEqualTo(4);
    assertThat(fix("--undo", "--root", root).stdout()).contains("no fix to take back");
  }
}
