package dev.gpuward.promises;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/**
 * What programs may rely on, as lines in a file that only ever grows. -Dpin adds the lines that are
 * new; nothing takes one out.
 */
public final class PinFile {
  static final Path FOLDER = Path.of("src/test/resources/dev/gpuward/promises");

  private final SortedSet<String> now = new TreeSet<>();

  public PinFile add(String line) {
    now.add(line);
    return this;
  }

  /** Each field of the JSON, and its type wherever it is not null. */
  public PinFile addFields(String name, String json) {
    try (JsonParser in = new JsonFactory().createParser(ObjectReadContext.empty(), json)) {
      assertThat(in.nextToken()).as("the JSON of " + name).isEqualTo(JsonToken.START_OBJECT);
      walk(name + " ", in);
    }
    return this;
  }

  private void walk(String path, JsonParser in) {
    switch (in.currentToken()) {
      case START_OBJECT -> {
        for (String key = in.nextName(); key != null; key = in.nextName()) {
          in.nextToken();
          walk(path + "." + key, in);
        }
      }
      case START_ARRAY -> {
        add(path + ": list");
        while (in.nextToken() != JsonToken.END_ARRAY) {
          walk(path + "[]", in);
        }
      }
      case VALUE_NULL -> add(path);
      case VALUE_STRING -> add(path + ": text");
      case VALUE_TRUE, VALUE_FALSE -> add(path + ": truth");
      default -> add(path + ": number");
    }
  }

  /** Everything that is pinned is still there, and everything that is there is pinned. */
  public void areExactly(String file) {
    List<String> pinned = keep(file);
    assertThat(missing(now, pinned))
        .as("new, and not yet pinned: run this test with -Dpin")
        .isEmpty();
  }

  /** For what timing may add to. */
  public List<String> keep(String file) {
    try {
      Path path = FOLDER.resolve(file);
      var pinned =
          new TreeSet<>(
              Files.exists(path) || !Boolean.getBoolean("pin")
                  ? Files.readAllLines(path)
                  : List.of());
      assertThat(missing(pinned, now)).as("promised in " + file + ", and gone").isEmpty();
      if (Boolean.getBoolean("pin")) {
        pinned.addAll(missing(now, pinned));
        Files.write(path, pinned);
      }
      return List.copyOf(pinned);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A field with no type is there if it has any. */
  private static List<String> missing(Collection<String> wanted, Collection<String> present) {
    var there = new HashSet<>(present);
    present.forEach(line -> there.add(line.replaceFirst(": (list|text|truth|number)$", "")));
    return wanted.stream().filter(line -> !there.contains(line)).toList();
  }
}
