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
            + Catalog.infos().size()
            + " faults. `gpuward explain ID` describes one.");
    int width = Catalog.infos().stream().mapToInt(info -> info.id().length()).max().orElse(0) + 2;
    for (Catalog.Chapter chapter : Catalog.chapters()) {
      screen.blank().headline(Screen.Tone.STRONG, chapter.title());
      chapter.rules().stream()
          .map(Rule::info)
          .forEach(
              info ->
                  screen.line(
                      "  " + info.id() + " ".repeat(width - info.id().length()) + info.summary()));
    }
  }

  public static void describe(RuleInfo info, Screen screen) {
    screen.span(Screen.Tone.STRONG, info.summary()).line("  [" + info.id() + "]").blank();
    details(info)
        .forEach(
            (label, text) ->
                screen
                    .span(Screen.Tone.PLAIN, "  " + label + " ".repeat(13 - label.length()))
                    .rest(15, text));
  }

  public static JsonObject json(List<RuleInfo> infos) {
    return JsonObject.report()
        .put(
            "entries",
            infos.stream()
                .map(
                    info ->
                        new JsonObject()
                            .put("id", info.id())
                            .put("aliases", info.aliases())
                            .put("summary", info.summary())
                            .put("platforms", info.platforms())
                            .put("evidence", info.evidence())
                            .put("caused_by", info.causes())
                            .put("remedy", info.advice())
                            .put("automatic", info.has(RuleInfo.Trait.AUTOMATIC)))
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
            .append(rule.info().id())
            .append("\n\n")
            .append(rule.info().summary())
            .append(".\n\n");
        details(rule.info())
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

  private static Map<String, String> details(RuleInfo info) {
    var details = new LinkedHashMap<String, String>();
    details.put(
        "Holds when",
        info.evidence()
            + (info.has(RuleInfo.Trait.HINT_IF_UNUSED)
                ? " It is only a hint where no GPU software is found."
                : ""));
    details.put(
        "Remedy",
        info.advice() + (info.has(RuleInfo.Trait.AUTOMATIC) ? " `gpuward fix` can apply it." : ""));
    details.put("Platforms", Text.and(info.platforms()));
    details.put("Gives way to", Text.and(info.causes()));
    details.put("Also called", Text.and(info.aliases()));
    details.values().removeIf(String::isEmpty);
    return details;
  }
}
