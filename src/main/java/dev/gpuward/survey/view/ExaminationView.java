package dev.gpuward.survey.view;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Text;
import dev.gpuward.survey.Section;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;

/** An examination as text and as JSON. */
public final class ExaminationView {
  private ExaminationView() {}

  /** A subject of which there may be several is a list of objects, each with an "id". */
  public static JsonObject json(List<Section> sections) {
    JsonObject json = JsonObject.report();
    var lists = new LinkedHashMap<String, List<JsonObject>>();
    Stream.of("gpus", "environments", "stacks").forEach(kind -> lists.put(kind, new ArrayList<>()));
    for (Section section : sections) {
      var facts = new JsonObject();
      section
          .name()
          .ifPresentOrElse(
              name ->
                  lists
                      .computeIfAbsent(section.kind(), _ -> new ArrayList<>())
                      .add(facts.put("id", name)),
              () -> json.put(section.kind(), facts));
      for (Section.Item item : section.items()) {
        var fact =
            new JsonObject()
                .put("state", item.state())
                .put("value", item.value())
                .put("source", item.source());
        item.why().ifPresent(why -> fact.put("kind", why.kind()).put("reason", why.reason()));
        facts.put(item.name(), fact);
      }
    }
    lists.forEach(json::put);
    return json;
  }

  public static void print(List<Section> sections, Screen screen) {
    List<Section.Item> items =
        sections.stream().flatMap(section -> section.items().stream()).toList();
    screen.headline(
        Screen.Tone.STRONG,
        Text.count(items.size(), "fact")
            + ", of which "
            + items.stream().filter(item -> item.why().isPresent()).count()
            + " could not be read in full.");
    int width = items.stream().mapToInt(item -> item.name().length()).max().orElse(0) + 2;
    for (Section section : sections) {
      screen
          .blank()
          .headline(
              Screen.Tone.STRONG,
              section.kind() + section.name().map(name -> ": " + name).orElse(""));
      for (Section.Item item : section.items()) {
        List<String> lines = lines(item);
        String source = lines.getFirst().contains(item.source()) ? "" : "  (" + item.source() + ")";
        boolean fits = 2 + width + lines.getFirst().length() + source.length() <= screen.columns();
        screen.span(
            Screen.Tone.PLAIN, "  " + item.name() + " ".repeat(width - item.name().length()));
        if (fits) {
          screen
              .span(
                  item.state() == Section.State.UNKNOWN ? Screen.Tone.WARNING : Screen.Tone.PLAIN,
                  lines.getFirst())
              .span(Screen.Tone.FAINT, source)
              .blank();
        } else {
          screen.rest(2 + width, lines.getFirst() + source);
        }
        lines.stream().skip(1).forEach(line -> screen.prose(2 + width, line));
      }
    }
  }

  private static List<String> lines(Section.Item item) {
    var lines = new ArrayList<String>();
    item.value()
        .ifPresent(
            value -> {
              List<String> all =
                  value instanceof List<?> list
                      ? list.stream().map(String::valueOf).toList()
                      : List.of(describe(item.name(), value));
              lines.addAll(
                  all.size() > 1 && all.stream().allMatch(word -> word.length() < 16)
                      ? List.of(String.join(", ", all))
                      : all);
            });
    item.why()
        .ifPresent(
            why ->
                lines.add((lines.isEmpty() ? "unknown: " : "and perhaps more: ") + why.reason()));
    return lines.isEmpty() ? List.of("none") : lines;
  }

  private static String describe(String name, Object value) {
    if (value instanceof Boolean truth) {
      return truth ? "yes" : "no";
    }
    return name.endsWith("_bytes") && value instanceof Long bytes
        ? Sizes.format(bytes)
        : value.toString().isEmpty() ? "(empty)" : value.toString();
  }
}
