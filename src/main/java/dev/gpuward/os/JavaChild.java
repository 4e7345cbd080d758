package dev.gpuward.os;

import dev.gpuward.base.Failure;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A small JVM that runs one of gpuward's own classes, for work that may crash or hang. */
public final class JavaChild {
  private JavaChild() {}

  public static List<String> command(Class<?> main, List<String> arguments, String... options) {
    // In the image gpuward is a module of the runtime, and elsewhere it is on the class path.
    Module module = main.getModule();
    var command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=" + (module.isNamed() ? module.getName() : "ALL-UNNAMED"),
                "-Xlog:disable",
                "-Xmx64m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-XX:-PrintWarnings",
                "-XX:-CreateCoredumpOnCrash"));
    command.addAll(List.of(options));
    command.addAll(
        module.isNamed()
            ? List.of("--module", module.getName() + "/" + main.getName())
            : List.of("-cp", codeOf(main), main.getName()));
    command.addAll(arguments);
    return command;
  }

  /** Options meant for other Java programs could stop it. */
  public static ProcessBuilder program(List<String> command, Map<String, String> environment) {
    ProcessBuilder child = Child.program(command, environment);
    child
        .environment()
        .keySet()
        .removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
    return child;
  }

  private static String codeOf(Class<?> main) {
    try {
      return Path.of(main.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
    } catch (URISyntaxException e) {
      throw new Failure("gpuward's own jar cannot be found, so no child can be started", e);
    }
  }
}
