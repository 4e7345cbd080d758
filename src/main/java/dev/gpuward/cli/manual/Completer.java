package dev.gpuward.cli.manual;

import dev.gpuward.base.Deadline;
import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Usage;
import dev.gpuward.cli.frame.Verb;
import dev.gpuward.cli.lease.Leasing;
import dev.gpuward.cli.lease.StatusCommand;
import dev.gpuward.doctor.Catalog;
import dev.gpuward.lease.engine.EngineKinds;
import dev.gpuward.lease.probe.GpuBackend;
import dev.gpuward.lease.wire.TermsJson;
import dev.gpuward.survey.sample.Samples;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Says what may come next on a command line. Where it offers nothing, a shell offers files. */
record Completer(Usage gpuward, Console console) {
  record Offer(String word, String meaning) {}

  /** A stuck daemon must not freeze a prompt. */
  private static final long TIMEOUT = Durations.SECOND;

  /** The words follow "gpuward", and the last is the one being typed. */
  List<Offer> complete(List<String> words) {
    return offers(gpuward, words)
        .filter(offer -> offer.word().startsWith(words.getLast()))
        .toList();
  }

  private Stream<Offer> offers(Usage usage, List<String> words) {
    if (usage.verbs().isEmpty()) {
      return within(usage, words.subList(0, words.size() - 1), words.getLast());
    }
    if (words.size() > 1
        && words.getFirst().startsWith("-")
        && usage.parameters().filter(Usage.Parameters::endOptions).isEmpty()) {
      // This command takes options before its subcommand too.
      List<String> before = words.subList(0, words.size() - 1);
      return usage.actions().stream()
          .filter(before::contains)
          .findFirst()
          .map(
              action ->
                  under(usage, action, words.subList(words.indexOf(action) + 1, words.size())))
          .orElseGet(() -> within(usage, before, words.getLast()));
    }
    if (usage.equals(gpuward) && words.size() > 1 && words.getFirst().equals("help")) {
      return offers(usage, words.subList(1, words.size()));
    }
    boolean isOption = words.getFirst().startsWith("-");
    if (usage.equals(gpuward) && (isOption || words.getFirst().equals("diagnose"))) {
      return Stream.concat(
              words.size() == 1 ? options(usage) : Stream.empty(),
              under(
                  usage,
                  "doctor",
                  words.subList(isOption || words.size() == 1 ? 0 : 1, words.size())))
          .distinct();
    }
    if (words.size() > 1) {
      return under(usage, words.getFirst(), words.subList(1, words.size()));
    }
    return isOption
        ? options(usage)
        : usage.verbs().stream().map(verb -> new Offer(verb.name(), verb.summary()));
  }

  private Stream<Offer> under(Usage parent, String name, List<String> words) {
    return parent.verbs().stream()
        .filter(verb -> verb.name().equals(name))
        .flatMap(verb -> offers(verb.usage(parent.name()), words));
  }

  private Stream<Offer> within(Usage usage, List<String> before, String typed) {
    boolean hasParameter = false;
    Optional<Usage.OptionHelp> awaiting = Optional.empty();
    for (String word : before) {
      hasParameter |= awaiting.isEmpty() && !word.startsWith("-");
      if (word.equals("--")
          || (hasParameter
              && usage.parameters().filter(Usage.Parameters::endOptions).isPresent())) {
        return Stream.empty();
      }
      awaiting = usage.option(word).filter(option -> option.takes() != Usage.Takes.NOTHING);
    }
    if (typed.startsWith("--") && typed.contains("=")) {
      String option = typed.substring(0, typed.indexOf('='));
      return within(
              usage,
              Stream.concat(before.stream(), Stream.of(option)).toList(),
              typed.substring(option.length() + 1))
          .map(offer -> new Offer(option + "=" + offer.word(), offer.meaning()));
    }
    if (typed.startsWith("-")) {
      return options(usage);
    }
    if (awaiting.isPresent()) {
      String earlier =
          awaiting.get().takes() == Usage.Takes.LIST
              ? typed.substring(0, typed.lastIndexOf(',') + 1)
              : "";
      return values(awaiting.get().label(), before)
          .map(offer -> new Offer(earlier + offer.word(), offer.meaning()));
    }
    if (hasParameter) {
      return Stream.empty();
    }
    return usage.actions().isEmpty()
        ? usage.parameters().stream().flatMap(words -> values(words.label(), before))
        : plain(usage.actions());
  }

  private static Stream<Offer> options(Usage usage) {
    return usage.options().stream()
        .map(option -> new Offer(option.names().getLast(), option.help()));
  }

  private Stream<Offer> values(String label, List<String> before) {
    return switch (label) {
      case "ID" -> Catalog.infos().stream().map(entry -> new Offer(entry.id(), entry.summary()));
      case "SAMPLE" -> plain(Samples.NAMES);
      case "CLASS" -> plain(TermsJson.PRIORITIES);
      case "SIGNAL" -> plain(TermsJson.DRAIN_SIGNALS);
      case "BACKEND" -> plain(List.of(GpuBackend.values()));
      case "ENGINE" -> plain(EngineKinds.ALL);
      case "LEASE" -> Deadline.within(TIMEOUT, () -> leases(before)).orElse(List.of()).stream();
      default -> Stream.empty();
    };
  }

  private static Stream<Offer> plain(List<?> words) {
    return words.stream().map(word -> new Offer(word.toString(), ""));
  }

  /** From the daemon that the line so far would reach. A prompt is no place for an error. */
  private List<Offer> leases(List<String> before) {
    var status = new Verb("status", "", StatusCommand::new);
    List<String> where =
        Stream.of("--socket", "--config")
            .map(before::indexOf)
            .filter(at -> at >= 0 && at + 1 < before.size())
            .flatMap(at -> before.subList(at, at + 2).stream())
            .toList();
    try {
      return Leasing.dialer(status.parse("gpuward", where, console).orElseThrow(), console)
          .status()
          .items("leases")
          .stream()
          .map(lease -> new Offer(lease.get("name").text(), lease.get("state").text()))
          .toList();
    } catch (Failure _) {
      return List.of();
    }
  }
}
