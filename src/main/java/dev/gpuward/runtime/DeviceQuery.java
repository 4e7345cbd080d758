package dev.gpuward.runtime;

import dev.gpuward.base.Failure;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.host.live.LocalPaths;
import dev.gpuward.os.Child;
import dev.gpuward.os.JavaChild;
import dev.gpuward.os.NativeProbe;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Loads a build on this machine, in a child process, since foreign code may abort or hang. */
public final class DeviceQuery {
  /** The child stops itself at the deadline, so that what it printed is kept. This backs it up. */
  private static final Duration GRACE = Duration.ofSeconds(5);

  private DeviceQuery() {}

  /** The builds are those of one folder. */
  public static DeviceReply ask(
      List<Build> builds, Map<String, String> environment, Duration deadline) {
    Build build = builds.getFirst();
    List<HostPath> libraries =
        build.libraries().isEmpty() ? ggmlBaseAbove(build.path()) : build.libraries();
    boolean hasOnlyBase =
        !build.libraries().isEmpty()
            && libraries.stream().allMatch(file -> file.name().contains("ggml-base."));
    String abi =
        build
            .abi()
            .filter(name -> Set.of(Build.GGML, Build.HIP).contains(name) && !libraries.isEmpty())
            .orElseThrow(
                () ->
                    new Failure(
                        build.path()
                            + " holds neither libggml nor libamdhip64, so it cannot be asked for devices"));
    var words = new ArrayList<>(List.of(abi, Long.toString(deadline.toMillis())));
    libraries.forEach(file -> words.add(local(file)));
    words.add("--");
    builds.forEach(each -> each.plugins().forEach(file -> words.add(local(file))));
    if (hasOnlyBase) {
      for (HostPath folder : filesIn(libraries.getFirst().parent(), "[^.]+")) {
        filesIn(folder, Builds.GGML_PLUGIN.pattern() + "\\.(so|dll)")
            .forEach(file -> words.add(local(file)));
      }
    }
    ProcessBuilder child =
        JavaChild.program(
            JavaChild.command(NativeProbe.class, words, "-XX:+ErrorFileToStdout"), environment);
    child.environment().put("LC_ALL", "C.UTF-8");
    if (File.separatorChar == '\\') {
      // Windows looks for a DLL's own needs beside the program, which here is Java.
      child
          .environment()
          .merge("PATH", local(libraries.getFirst().parent()), (path, own) -> own + ";" + path);
    }
    try {
      return DeviceReply.parse(Child.run(child, new byte[0], deadline.plus(GRACE)), deadline);
    } catch (TimeoutException _) {
      return DeviceReply.parse(
          new Child.Output(NativeProbe.TIMED_OUT, "", ""), deadline.plus(GRACE));
    } catch (IOException e) {
      throw Failure.of("cannot ask " + build.path() + " for its devices", e);
    }
  }

  /** Ollama keeps each GPU's plug-in one folder below ggml's base, and Debian two folders below. */
  private static List<HostPath> ggmlBaseAbove(HostPath plugins) {
    return Stream.of(plugins.parent(), plugins.parent().parent())
        .flatMap(folder -> filesIn(folder, "(lib)?ggml-base\\.(so(\\.\\d+)?|dll)").stream())
        .limit(1)
        .toList();
  }

  private static List<HostPath> filesIn(HostPath folder, String form) {
    return new LiveHost(HostPath.ROOT, Map.of())
        .list(folder, "*").seen().stream().filter(file -> file.name().matches(form)).toList();
  }

  private static String local(HostPath path) {
    return LocalPaths.toLocal(path).toString();
  }
}
