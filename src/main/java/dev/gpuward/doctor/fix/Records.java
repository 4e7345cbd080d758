package dev.gpuward.doctor.fix;

import static java.util.Objects.requireNonNull;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Folders;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Order;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.live.LocalPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What each fix changed, kept so that it can be taken back. docs/reference.md gives the format. */
public final class Records {
  private static final int FORMAT = 1;

  /** One fix of one finding, in the file that holds it. */
  public record Applied(Path file, HostPath root, String id, List<Action> actions) {
    Applied with(List<Action> left) {
      return new Applied(file, root, id, left);
    }
  }

  private final Path folder;

  public Records(Map<String, String> environment) {
    folder = Folders.state(environment).resolve("fixes");
  }

  /**
   * The newest that passes. Older ones are not read, so a broken one stands in no later one's way.
   */
  public Optional<Applied> last(Predicate<Applied> test) {
    return files().reversed().stream().map(Records::read).filter(test).findFirst();
  }

  Applied add(HostPath root, String id, List<Action> actions) throws Refusal {
    int last = files().stream().mapToInt(Records::number).max().orElse(0);
    var applied = new Applied(folder.resolve(last + 1 + ".json"), root, id, actions);
    try {
      Files.createDirectories(requireNonNull(folder.getParent()));
      // A record holds a whole profile, tokens and all.
      Folders.createPrivate(folder);
    } catch (IOException e) {
      throw new Refusal("cannot record the change in " + folder, e);
    }
    keep(applied);
    return applied;
  }

  /** A record with no actions left is deleted. */
  static void keep(Applied applied) throws Refusal {
    JsonObject json =
        new JsonObject()
            .put("format", FORMAT)
            .put("root", applied.root())
            .put("id", applied.id())
            .put("actions", applied.actions().stream().map(Records::toJson).toList());
    SafeFile.write(
        applied.file(),
        applied.actions().isEmpty() ? Optional.empty() : Optional.of(json.toString()));
  }

  private List<Path> files() {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> number(file) > 0).sorted(Order.by(Records::number)).toList();
    } catch (NoSuchFileException _) {
      return List.of();
    } catch (IOException e) {
      throw Failure.of("cannot read the records in " + folder, e);
    }
  }

  private static int number(Path file) {
    return Numbers.natural(String.valueOf(file.getFileName()).replaceFirst("\\.json$", ""))
        .orElse(0);
  }

  private static Applied read(Path file) {
    try {
      JsonValue json = JsonValue.parse(file.toString(), Files.readAllBytes(file));
      if (json.get("format").asLong() != FORMAT) {
        throw json.get("format")
            .invalid(
                "is "
                    + json.get("format").asLong()
                    + ", and this gpuward reads format "
                    + FORMAT
                    + ": upgrade gpuward");
      }
      return new Applied(
          file,
          HostPath.of(json.get("root").text()),
          json.get("id").text(),
          json.get("actions").items().stream().map(Records::action).toList());
    } catch (IOException e) {
      throw Failure.of("cannot read " + file, e);
    }
  }

  private static Action action(JsonValue json) {
    return json.find("file")
        .<Action>map(
            file ->
                new Action.Rewrite(
                    LocalPaths.toLocal(HostPath.of(file.text())),
                    json.find("before").map(JsonValue::text),
                    json.get("after").text()))
        .orElseGet(() -> new Action.Run(words(json.get("command")), words(json.get("undo"))));
  }

  private static List<String> words(JsonValue list) {
    return list.items().stream().map(JsonValue::text).toList();
  }

  private static JsonObject toJson(Action action) {
    return switch (action) {
      case Action.Run(List<String> command, List<String> undo) ->
          new JsonObject().put("command", command).put("undo", undo);
      case Action.Rewrite(Path file, Optional<String> before, String after) ->
          new JsonObject()
              .put("file", LocalPaths.toHost(file))
              .put("before", before)
              .put("after", after);
    };
  }
}
