package dev.gpuward.stack.runtime;

import dev.gpuward.base.Failure;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.live.LocalPaths;
import dev.gpuward.os.Child;
import dev.gpuward.os.NativeProbe;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;

/** Loads a build on this machine, in a child process, since foreign code may abort or hang. */
public final class DeviceQuery {
  /** The child stops itself at the deadline, so that what it printed is kept. This backs it up. */
  private static final Duration GRACE = Duration.ofSeconds(5);

  private DeviceQuery() {}

  /** The builds are those of one folder. */
  public static Reply ask(List<Build> builds, Map<String, String> environment, Duration deadline) {
    Build build = builds.getFirst();
    String abi =
        build
            .abi()
            .filter(
                name ->
                    Set.of(Build.GGML, Build.HIP).contains(name) && !build.libraries().isEmpty())
            .orElseThrow(
                () ->
                    new Failure(
                        build.path()
                            + " holds neither libggml nor libamdhip64, so it cannot be asked for devices"));
    var command = new ArrayList<>(java());
    command.addAll(List.of(abi, Long.toString(deadline.toMillis())));
    build.libraries().forEach(file -> command.add(local(file)));
    command.add("--");
    builds.forEach(each -> each.plugins().forEach(file -> command.add(local(file))));
    ProcessBuilder child = Child.program(command, environment);
    child
        .environment()
        .keySet()
        .removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
    child.environment().put("LC_ALL", "C.UTF-8");
    if (File.separatorChar == '\\') {
      // Windows looks for a DLL's own needs beside the program, which here is Java.
      child
          .environment()
          .merge(
              "PATH",
              local(build.libraries().getFirst().parent()),
              (path, own) -> own + ";" + path);
    }
    try {
      return Reply.parse(Child.run(child, new byte[0], deadline.plus(GRACE)), deadline);
    } catch (TimeoutException _) {
      return Reply.parse(new Child.Output(NativeProbe.TIMED_OUT, "", ""), deadline.plus(GRACE));
    } catch (IOException e) {
      throw Failure.of("cannot ask " + build.path() + " for its devices", e);
    }
  }

  private static String local(HostPath path) {
    return LocalPaths.toLocal(path).toString();
  }

  private static List<String> java() {
    try {
      Path code =
          Path.of(NativeProbe.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      return List.of(
          Path.of(System.getProperty("java.home"), "bin", "java").toString(),
          "--enable-native-access=ALL-UNNAMED",
          "-Xlog:disable",
          "-Xmx64m",
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          "-XX:-UsePerfData",
          "-XX:-PrintWarnings",
          "-XX:+ErrorFileToStdout",
          "-XX:-CreateCoredumpOnCrash",
          "-cp",
          code.toString(),
          NativeProbe.class.getName());
    } catch (URISyntaxException e) {
      throw new Failure("gpuward's own jar cannot be found, so no child can be started", e);
    }
  }
}
