package dev.gpuward.lease.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.AtomicFile;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Folders;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.Programs;
import dev.gpuward.os.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The service manager of this user or of the machine.
 *
 * @param file where the unit goes
 */
public record Systemd(boolean isSystem, Path file, Host host) {

  public static Systemd of(boolean isSystem, Map<String, String> environment, Host host) {
    Path folder =
        isSystem
            ? Path.of("/etc/systemd/system")
            : Folders.config(environment)
                .orElseThrow(() -> new Failure("there is no folder for a user's units: set HOME"))
                .resolveSibling("systemd/user");
    return new Systemd(isSystem, folder.resolve(Unit.NAME), host);
  }

  /** Returns where a different unit that was there has been kept. */
  public Optional<Path> install(Unit unit) {
    require("show-environment");
    Optional<Path> kept = Optional.empty();
    try {
      if (Files.exists(file)
          && !Arrays.equals(Files.readAllBytes(file), unit.text().getBytes(UTF_8))) {
        kept =
            Optional.of(
                Files.copy(file, Path.of(file + ".bak"), StandardCopyOption.REPLACE_EXISTING));
      }
      Files.createDirectories(file.toAbsolutePath().getParent());
      AtomicFile.replace(file, unit.text().getBytes(UTF_8));
    } catch (IOException e) {
      throw Failure.of("cannot write " + file + (isSystem ? ", which needs root" : ""), e);
    }
    require("daemon-reload");
    require("enable", Unit.NAME);
    require("restart", Unit.NAME);
    return kept;
  }

  public void uninstall() {
    require("disable", "--now", Unit.NAME);
    try {
      Files.delete(file);
    } catch (IOException e) {
      throw Failure.of("cannot remove " + file, e);
    }
    require("daemon-reload");
  }

  /** Such as "active" or "failed". */
  public String state() {
    return require("show", "--property=ActiveState", "--value", Unit.NAME).strip();
  }

  private String require(String... arguments) {
    String[] words =
        Stream.concat(Stream.of(isSystem ? "--system" : "--user"), Stream.of(arguments))
            .toArray(String[]::new);
    Fact<Child.Output> output =
        Programs.find(host, "systemctl")
            .expected("systemctl was not found, so run `gpuward daemon` some other way")
            .flatMap(program -> host.run(program, words));
    Child.Output result =
        output.ifKnown().orElseThrow(() -> new Failure(output.whyUnknown().orElseThrow().reason()));
    if (result.exit() != 0) {
      String complaint =
          result.stderr().strip().lines().findFirst().orElse("exit " + result.exit());
      throw new Failure(
          "`systemctl "
              + String.join(" ", words)
              + "` failed: "
              + complaint
              + (!isSystem && complaint.contains("bus")
                  ? ". This login has no user manager: run `loginctl enable-linger` and log in again, or use --system."
                  : ""));
    }
    return result.stdout();
  }
}
