package dev.gpuward.cli.lease;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.TomlSection;
import dev.gpuward.cli.frame.Settings;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.lease.core.Conduct;
import dev.gpuward.lease.core.Priority;
import dev.gpuward.lease.core.Role;
import dev.gpuward.lease.core.Terms;
import dev.gpuward.lease.engine.Engine;
import dev.gpuward.lease.engine.Launch;
import dev.gpuward.lease.front.Front;
import dev.gpuward.lease.run.Container;
import dev.gpuward.lease.run.Plan;
import dev.gpuward.lease.run.Program;
import dev.gpuward.lease.run.Wish;
import dev.gpuward.lease.wire.TermsJson;
import dev.gpuward.os.Signal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What `run` can be told, by flags or by an entry [run.NAME] of the config. */
public record RunOptions(Settings settings) {
  private static final List<String> ENGINE_OPTIONS =
      List.of("--engine-url", "--ready", "--busy", "--park-with", "--resume-with");

  /** Beside these an entry has a key for each of the engine's options. */
  private static final List<String> KEYS =
      List.of(
          "command",
          "env",
          "gpu",
          "gpus",
          "needs",
          "priority",
          "pinned",
          "wait",
          "contested",
          "drain_signal",
          "grace",
          "fail_closed",
          "requeue",
          "container",
          "engine",
          "engine_key_file",
          "load_timeout",
          "park",
          "drain_max",
          "front",
          "front_wait");

  public static void describe(Syntax syntax) {
    syntax
        .list(
            "--gpu",
            "GPU",
            "Which cards: card0, nvidia:1, a PCI address or a UUID; or amd or nvidia for any.")
        .option("--gpus", "N", "Take any N cards.")
        .option("--needs", "SIZE", "Lease this much of each card, instead of all of it.")
        .option("--as", "NAME", "The lease's name. By default, the program's.")
        .option(
            "--priority",
            "CLASS",
            "foreground, interactive (the default) or batch. A higher one stops a lower.")
        .flag("--pinned", "Never be stopped for another lease.")
        .option("--wait", "DURATION", "Give up after this long, with exit 75.")
        .option(
            "--contested",
            "CHOICE",
            "If programs without a lease use the card: go (the default) or wait.")
        .option("--drain-signal", "SIGNAL", "What asks the command to stop (TERM).")
        .option("--grace", "DURATION", "How long it then has before it is killed (30s).")
        .flag("--requeue", "After a drain, run it again once a card is free.")
        .option(
            "--container",
            "NAME",
            "The container that the command starts, to count and stop with it.")
        .flag("--fail-closed", "With no daemon, exit 75 instead of running without a lease.")
        .option(
            "--front",
            "PORT",
            "Listen there, or at HOST:PORT, and start the engine when it is asked for.")
        .option("--front-wait", "DURATION", "How long a request may wait for the engine (10m).");
    EngineOptions.describe(syntax);
  }

  public static RunOptions ofEntry(Settings settings, TomlSection entry) {
    return new RunOptions(
        settings.within(
            entry.allowOnly(
                Stream.concat(KEYS.stream(), ENGINE_OPTIONS.stream().map(Settings::key))
                    .toList())));
  }

  public List<String> command() {
    TomlSection entry = settings.entry().orElseThrow();
    List<String> words = entry.scalars("command");
    if (words.isEmpty() || words.getFirst().isBlank()) {
      throw entry.invalid(
          "command",
          "is missing. Give it as a list, such as [\"llama-server\", \"-m\", \"model.gguf\"].");
    }
    if (!entry.isList("command")) {
      throw entry.invalid(
          "command", "must be a list of words, such as [\"llama-server\", \"-m\", \"model.gguf\"]");
    }
    return words.stream().map(settings::expandHome).toList();
  }

  public Map<String, String> variables() {
    var variables = new LinkedHashMap<String, String>();
    settings
        .entry()
        .flatMap(entry -> entry.section("env"))
        .ifPresent(
            table ->
                table
                    .keys()
                    .forEach(name -> variables.put(name, table.scalar(name).orElseThrow())));
    return variables;
  }

  public Plan plan(String name, Program program) {
    var environment = new HashMap<>(settings.environment());
    environment.putAll(variables());
    var launch = new Launch(program.words(), environment);
    Optional<Engine> engine = new EngineOptions(settings).engine(launch);
    Optional<Front> front =
        settings
            .find("--front")
            .map(
                given ->
                    new Front(
                        Front.parse(given.name(), given.text()),
                        settings.duration("--front-wait").orElse(Front.USUAL_PATIENCE)));
    for (String option : List.of("--front", "--park", "--drain-max")) {
      boolean isGiven =
          option.equals("--park") ? settings.isOn(option) : settings.find(option).isPresent();
      if (isGiven && engine.isEmpty()) {
        throw settings.invalid(
            option,
            "is for an engine, and this command is none that gpuward knows. Give "
                + settings.spelt("--engine")
                + ", or "
                + settings.spelt("--engine-url")
                + " for a server of your own.");
      }
    }
    if (front.isPresent()
        && front.get().address().getPort() == engine.orElseThrow().url().getPort()) {
      throw settings.invalid(
          "--front", "has the port on which the engine itself listens. Give the engine another.");
    }
    Terms terms = terms(name, engine.isPresent() ? Role.ENGINE : Role.JOB);
    return new Plan(
        new Wish(
            terms,
            Leasing.gpus(settings.list("--gpu"), settings.environment()),
            settings.count("--gpus"),
            settings.isOn("--fail-closed")),
        program,
        engine,
        front,
        Container.of(launch, settings.text("--container")),
        settings.isOn("--requeue"));
  }

  public Terms terms(String name, Role role) {
    Optional<Long> needs = settings.size("--needs");
    if (needs.equals(Optional.of(0L))) {
      throw settings.invalid("--needs", "must be more than 0. Leave it out for a whole card.");
    }
    if (name.isBlank() || name.length() > TermsJson.LONGEST_NAME) {
      throw new Failure("a lease needs a name of 1 to " + TermsJson.LONGEST_NAME + " characters");
    }
    Optional<Long> drainMax =
        settings
            .find("--drain-max")
            .map(
                given ->
                    given.text().equalsIgnoreCase("none")
                        ? Conduct.NO_LIMIT
                        : Durations.parse(given.name(), given.text()));
    return new Terms(
        name,
        settings.choice("--priority", TermsJson.PRIORITIES).orElse(Priority.INTERACTIVE),
        needs,
        settings.isOn("--pinned"),
        settings.choice("--contested", List.of("go", "wait")).equals(Optional.of("wait")),
        settings.duration("--wait"),
        settings
            .find("--drain-signal")
            .map(
                given ->
                    Spelling.choose(
                        given.name(),
                        given.text().replaceFirst("(?i)^SIG", ""),
                        TermsJson.DRAIN_SIGNALS))
            .orElse(Signal.TERM),
        settings.duration("--grace").orElse(Terms.DEFAULT_GRACE),
        new Conduct(role, settings.isOn("--park"), drainMax, false, Map.of()));
  }
}
