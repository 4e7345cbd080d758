package dev.gpuward.cli.lease;

import dev.gpuward.base.TomlSection;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Settings;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.cli.frame.ValueOption;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.host.live.LocalPaths;
import dev.gpuward.lease.claim.Adoptee;
import dev.gpuward.lease.claim.Claim;
import dev.gpuward.lease.claim.Rule;
import dev.gpuward.lease.core.Policy;
import dev.gpuward.lease.core.Role;
import dev.gpuward.lease.engine.Engine;
import dev.gpuward.lease.engine.Launch;
import dev.gpuward.lease.probe.Backend;
import dev.gpuward.lease.probe.Probe;
import dev.gpuward.lease.probe.Probes;
import dev.gpuward.os.Nvml;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** What the daemon takes from its flags and from the config's claims and adopted engines. */
public record DaemonOptions(Settings settings) {
  static final ValueOption GPU_BACKEND = new ValueOption("--gpu-backend", "BACKEND");

  /** These two are keys of a claim in the config, and are never typed as options. */
  private static final ValueOption ACTION = new ValueOption("--action", "ACTION");

  private static final ValueOption LINGER = new ValueOption("--linger", "DURATION");

  private static final List<String> RULE_KEYS =
      List.of("exe", "command_line", "ancestor", "ancestor_command_line", "exclude", "gpu");

  public static Syntax describeCards(Syntax syntax) {
    return syntax
        .option(GPU_BACKEND, "Whose cards: auto (both vendors), nvidia or amd.")
        .option(Target.ROOT, "Read the cards from DIR/sys.");
  }

  public Backend backend() {
    return settings.choice(GPU_BACKEND, List.of(Backend.values())).orElse(Backend.AUTO);
  }

  /** Where the cards are read. */
  public Host sys() {
    return new LiveHost(
        settings.arguments().path(Target.ROOT).map(LocalPaths::toHost).orElse(HostPath.ROOT),
        settings.environment());
  }

  List<Probe> probes(Console console) {
    Listing<Probe> found =
        new Probes(
                sys(),
                new LiveHost(HostPath.ROOT, settings.environment()),
                Nvml.PLACES,
                settings.isOn(DaemonCommand.SMI_STREAM))
            .find(backend());
    found.gap().ifPresent(gap -> console.tell("there may be more GPUs: " + gap.reason()));
    return found.seen();
  }

  public Policy policy() {
    return new Policy(
        settings.size(DaemonCommand.RESERVE).orElse(Policy.DEFAULT.reserve()),
        settings.duration(DaemonCommand.MIN_TURN).orElse(Policy.DEFAULT.minimumTurn()),
        settings.duration(DaemonCommand.RELEASE_TIMEOUT).orElse(Policy.DEFAULT.releaseTimeout()),
        settings.isOn(DaemonCommand.STRICT_RELEASE),
        settings.list(DaemonCommand.ALLOW),
        settings.size(DaemonCommand.APU_RAM_FLOOR).orElse(Policy.DEFAULT.apuRamFloor()));
  }

  public List<Claim> claims() {
    return settings.config().entries("claim").entrySet().stream()
        .map(entry -> claim(entry.getKey(), entry.getValue()))
        .toList();
  }

  public List<Adoptee> adoptees() {
    return settings.config().entries("adopt").entrySet().stream()
        .map(entry -> adoptee(entry.getKey(), entry.getValue()))
        .toList();
  }

  private Claim claim(String name, TomlSection entry) {
    Settings own = settings.within(entry.allowOnly(keys("steam", "action", "linger")));
    Rule rule =
        entry.truth("steam").orElse(false)
            ? steam(entry)
            : rule(entry)
                .orElseThrow(
                    () ->
                        entry.invalid(
                            "exe",
                            "is missing. A claim needs exe, command_line, ancestor or steam = true."));
    return new Claim(
        name,
        rule,
        !own.choice(ACTION, List.of("hold", "track")).equals(Optional.of("track")),
        own.duration(LINGER).orElse(Claim.USUAL_LINGER),
        entry.scalars("gpu"));
  }

  private Adoptee adoptee(String name, TomlSection entry) {
    var options =
        new RunOptions(
            settings.within(
                entry.allowOnly(
                    keys(
                        "engine",
                        "engine_url",
                        "engine_key_file",
                        "needs",
                        "priority",
                        "drain_max",
                        "ready",
                        "busy",
                        "park_with"))));
    Engine engine =
        new EngineOptions(options.settings())
            .engine(new Launch(List.of(), Map.of()))
            .orElseThrow(() -> entry.invalid("engine", "is missing"));
    Rule rule =
        rule(entry)
            .orElseThrow(
                () ->
                    entry.invalid(
                        "exe",
                        "is missing. It tells the engine's processes, as in exe = \"ollama\"."));
    return new Adoptee(options.terms(name, Role.ADOPTED), rule, engine, entry.scalars("gpu"));
  }

  private static List<String> keys(String... more) {
    return Stream.concat(RULE_KEYS.stream(), Stream.of(more)).toList();
  }

  private static Rule steam(TomlSection entry) {
    return new Rule(
        entry.text("exe"),
        pattern(entry, "command_line"),
        Rule.STEAM.ancestor(),
        Rule.STEAM.ancestorCommand(),
        pattern(entry, "exclude"));
  }

  /** Empty if it would match every process. */
  private static Optional<Rule> rule(TomlSection entry) {
    if (Stream.of("exe", "command_line", "ancestor", "ancestor_command_line")
        .anyMatch(key -> !entry.text(key).orElse("").isBlank())) {
      return Optional.of(
          new Rule(
              entry.text("exe"),
              pattern(entry, "command_line"),
              entry.text("ancestor"),
              pattern(entry, "ancestor_command_line"),
              pattern(entry, "exclude")));
    }
    return Optional.empty();
  }

  private static Optional<Pattern> pattern(TomlSection entry, String key) {
    try {
      return entry.text(key).map(Pattern::compile);
    } catch (PatternSyntaxException e) {
      throw entry.invalid(key, "is not a regular expression: " + e.getDescription());
    }
  }
}
