package dev.gpuward.fleet.survey;

import dev.gpuward.base.Failure;
import dev.gpuward.fleet.NoRocminfoHost;
import dev.gpuward.host.Host;
import dev.gpuward.host.Source;
import dev.gpuward.host.capture.CaptureReader;
import dev.gpuward.host.shell.BatchedSource;
import dev.gpuward.host.shell.Route;
import dev.gpuward.host.shell.ShellMachine;
import dev.gpuward.machine.Machine;
import dev.gpuward.survey.Examination;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A machine to survey. Nothing is opened until it is its turn. */
public record SurveyedHost(String name, boolean isCapture, Supplier<Source> source) {
  private static final String ARCHIVE = "(?i)\\.(tar\\.gz|tgz)$";

  public static SurveyedHost ssh(String destination, Map<String, String> environment) {
    Route route = Route.ssh(destination, environment);
    return new SurveyedHost(
        destination,
        false,
        () -> new BatchedSource(new ShellMachine(route)::answer, SurveyedHost::prefetch));
  }

  /** Asks ahead for what a fleet command will need of a remote machine. */
  public static void prefetch(Host host) {
    Examination.of(new Machine(new NoRocminfoHost(host)));
  }

  /** Each path is a capture, or a folder of them. */
  public static List<SurveyedHost> captures(List<Path> paths) {
    var byPlace = new LinkedHashMap<Path, Path>();
    paths.forEach(
        path ->
            within(path)
                .forEach(one -> byPlace.putIfAbsent(one.toAbsolutePath().normalize(), one)));
    var uses = new HashMap<String, Integer>();
    byPlace.keySet().forEach(place -> uses.merge(shortName(place), 1, Integer::sum));
    var members = new ArrayList<SurveyedHost>();
    byPlace.forEach(
        (place, path) ->
            members.add(
                new SurveyedHost(
                    uses.getOrDefault(shortName(place), 1) == 1
                        ? shortName(place)
                        : path.toString(),
                    true,
                    () -> Source.of(CaptureReader.open(path)))));
    return members;
  }

  private static List<Path> within(Path path) {
    if (!Files.isDirectory(path) || Files.exists(path.resolve("capture.json"))) {
      return List.of(path);
    }
    try (Stream<Path> entries = Files.list(path)) {
      List<Path> found =
          entries
              .filter(entry -> !entry.getFileName().toString().startsWith("."))
              .filter(
                  entry -> Files.isDirectory(entry) || entry.toString().matches("(?s).*" + ARCHIVE))
              .map(
                  entry ->
                      Files.exists(entry.resolve("capture.tar.gz"))
                          ? entry.resolve("capture.tar.gz")
                          : entry)
              .sorted()
              .toList();
      if (found.isEmpty()) {
        throw new Failure(path + " holds no captures");
      }
      return found;
    } catch (IOException e) {
      throw Failure.of("cannot list " + path, e);
    }
  }

  /** Both node17.tar.gz and node17/capture.tar.gz are node17. */
  private static String shortName(Path place) {
    String name = String.valueOf(place.getFileName()).replaceFirst(ARCHIVE, "");
    int depth = place.getNameCount();
    return name.equals("capture") && depth > 1 ? place.getName(depth - 2).toString() : name;
  }
}
