package dev.gpuward.cli.manual;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Resources;
import dev.gpuward.cli.frame.Release;
import dev.gpuward.cli.frame.Usage;
import java.time.LocalDate;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A command's page, in roff. */
record ManPage(Usage usage) {
  /** Such as "gpuward-lane-judge". */
  String name() {
    return usage.name().replace(' ', '-');
  }

  String roff(LocalDate date) {
    boolean isTop = !usage.name().contains(" ");
    var page = new StringBuilder();
    Optional<Usage.Parameters> parameters =
        usage.verbs().isEmpty() ? usage.parameters() : Optional.empty();
    page.append(
        ".TH "
            + name().toUpperCase(Locale.ROOT)
            + " 1 "
            + date
            + " \"gpuward "
            + Release.version()
            + "\" \"gpuward manual\"\n");
    page.append(".nh\n.ad l\n");
    page.append(".SH NAME\n" + escape(name()) + " \\- " + escape(usage.summary()) + "\n");
    page.append(
        ".SH SYNOPSIS\n" + bold(isTop ? "gpuward [COMMAND] [OPTIONS]" : usage.synopsis()) + "\n");
    section(
        page,
        "COMMANDS",
        usage.children().stream()
            .map(child -> item(new ManPage(child).name() + "(1)", child.summary())));
    section(
        page,
        "OPTIONS",
        Stream.concat(
            parameters.map(words -> item(words.label(), words.help())).stream(),
            usage.options().stream().map(option -> item(option.synopsis(), option.help()))));
    section(
        page,
        "EXIT STATUS",
        usage.exits().entrySet().stream()
            .map(exit -> item(exit.getKey().toString(), exit.getValue())));
    section(
        page,
        "EXAMPLES",
        usage.examples().stream().map(example -> item(example.command(), example.purpose())));
    return page
        + (isTop
            ? Resources.text(ManPage.class, "gpuward.roff")
            : ".SH SEE ALSO\n" + bold("gpuward") + "(1)\n");
  }

  private static void section(StringBuilder page, String title, Stream<String> items) {
    String body = items.collect(joining());
    page.append(body.isEmpty() ? "" : ".SH " + title + "\n" + body);
  }

  private static String item(String term, String meaning) {
    return ".TP\n" + bold(term) + "\n\\&" + escape(meaning) + "\n";
  }

  private static String bold(String text) {
    return "\\fB" + escape(text) + "\\fR";
  }

  /** roff would set these as typographic signs, which cannot be pasted into a shell. */
  private static String escape(String text) {
    return text.replace("\\", "\\e")
        .replace("-", "\\-")
        .replace("'", "\\(aq")
        .replace("`", "\\(ga")
        .replace("~", "\\(ti");
  }
}
