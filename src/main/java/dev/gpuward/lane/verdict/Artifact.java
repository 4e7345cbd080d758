package dev.gpuward.lane.verdict;

import static java.util.Objects.requireNonNull;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.lane.Outputs;
import dev.gpuward.lane.platform.PlatformFile;
import dev.gpuward.lane.result.Results;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The folder that a lane uploads: platform.json and the result files. */
public final class Artifact {
  private static final String RESULTS = "results";

  private Artifact() {}

  /**
   * Notes how a lane was judged in its platform.json, and brings in result files from elsewhere.
   */
  public static void record(Path platformFile, PlatformFile platform, Plan plan, List<Path> files) {
    Path folder = requireNonNull(platformFile.toAbsolutePath().normalize().getParent());
    var names = new ArrayList<String>();
    for (Path file : files) {
      Path kept = file.toAbsolutePath().normalize();
      if (!kept.startsWith(folder)) {
        kept = folder.resolve("judged").resolve(names.size() + "-" + file.getFileName());
        // One that cannot be read is named all the same, so that the report misses it too.
        if (Files.isRegularFile(file) && Files.isReadable(file)) {
          Outputs.copy(file, kept);
        } else {
          Outputs.write(kept, "");
        }
      }
      names.add(folder.relativize(kept).toString().replace(File.separatorChar, '/'));
    }
    JsonObject json = platform.json().put(RESULTS, names);
    plan.put(json);
    Outputs.write(platformFile, json.toString());
  }

  /** {@code unjudged} serves for a lane that never ran `lane judge`. */
  static Column read(Path folder, Expectations unjudged) {
    try {
      JsonValue json = PlatformFile.load(folder.resolve(PlatformFile.NAME));
      Optional<PlatformFile> platform = Optional.of(PlatformFile.of(json));
      boolean judged = json.find(RESULTS).isPresent();
      Results results =
          Results.read(
              judged
                  ? json.items(RESULTS).stream().map(name -> within(folder, name)).toList()
                  : Results.filesIn(folder));
      Plan plan = judged ? Plan.of(json) : unjudged.planFor(platform, results);
      return new Column(
          platform.get().job().lane(),
          plan.name(),
          platform,
          Scorecard.of(platform, plan, results));
    } catch (Failure failure) {
      return Column.broken(
          String.valueOf(folder.toAbsolutePath().normalize().getFileName()),
          String.valueOf(failure.getMessage()));
    }
  }

  private static Path within(Path folder, JsonValue name) {
    if (name.text().indexOf('\0') >= 0
        || !folder
            .resolve(name.text())
            .toAbsolutePath()
            .normalize()
            .startsWith(folder.toAbsolutePath().normalize())) {
      throw name.invalid("is outside the artifact");
    }
    return folder.resolve(name.text());
  }
}
