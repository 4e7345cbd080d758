package dev.gpuward.doctor.view;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Text;
import dev.gpuward.doctor.Catalog;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Shows the rules: as a list, as one rule in full, as JSON, and as the manual's page. */
public final class CatalogView {
  private CatalogView() {}

  public static void list(Screen screen) {
    screen.line(
        "The doctor knows "
            + Catalog.entries().size()
            + " faults. `gpuward explain ID` describes one.");
    int width =
        Catalog.entries().stream().mapToInt(entry -> entry.id().length()).max().orElse(0) + 2;
    for (Catalog.Chapter chapter : Catalog.chapters()) {
      screen.blank().headline(Screen.Tone.STRONG, chapter.title());
      chapter.rules().stream()
          .map(Rule::entry)
          .forEach(
              entry ->
                  screen.line(
                      "  "
                          + entry.id()
                          + " ".repeat(width - entry.id().length())
                          + entry.summary()));
    }
  }

  public static void describe(RuleInfo entry, Screen screen) {
    screen.span(Screen.Tone.STRONG, entry.summary()).line("  [" + entry.id() + "]").blank();
    details(entry)
        .forEach(
            (label, text) ->
                screen
                    .span(Screen.Tone.PLAIN, "  " + label + " ".repeat(13 - label.length()))
                    .rest(15, text));
  }

  public static JsonObject json(List<RuleInfo> entries) {
    return JsonObject.report()
        .put(
            "entries",
            entries.stream()
                .map(
                    entry ->
                        new JsonObject()
                            .put("id", entry.id())
                            .put("aliases", entry.aliases())
                            .put("summary", entry.summary())
                            .put("platforms", entry.platforms())
                            .put("evidence", entry.evidence())
                            .put("caused_by", entry.causes())
                            .put("remedy", entry.advice())
                            .put("automatic", entry.has(RuleInfo.Trait.AUTOMATIC)))
                .toList());
  }

  public static String page() {
    var page =
        new StringBuilder(
            "# The catalog\n\nEvery fault that the doctor knows, in rank order. `gpuward explain --markdown` writes this page from the rules.\n");
    for (Catalog.Chapter chapter : Catalog.chapters()) {
      page.append("\n## ").append(chapter.title()).append('\n');
      for (Rule rule : chapter.rules()) {
        page.append("\n### ")
            .append(rule.entry().id())
            .append("\n\n")
            .append(rule.entry().summary())
            .append(".\n\n");
        details(rule.entry())
            .forEach(
                (label, text) ->
                    page.append("- **")
                        .append(label)
                        .append(":** ")
                        .append(text.replace("*", "\\*"))
                        .append('\n'));
      }
    }
    return page.toString();
  }

  private static Map<String, String> details(RuleInfo entry) {
    var details = new LinkedHashMap<String, String>();
    details.put(
        "Holds when",
        entry.evidence()
            + (entry.has(RuleInfo.Trait.HINT_IF_UNUSED)
                ? " It is only a hint where no GPU software is found."
                : ""));
    details.put(
        "Remedy",
        entry.advice()
            + (entry.has(RuleInfo.Trait.AUTOMATIC) ? " `gpuward fix` can apply it." : ""));
    details.put("Platforms", Text.and(entry.platforms()));
    details.put("Gives way to", Text.and(entry.causes()));
    details.put("Also called", Text.and(entry.aliases()));
    details.values().removeIf(String::isEmpty);
    return details;
  }
}
