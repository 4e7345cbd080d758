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
import dev.gpuward.lease.claim.AdoptedEngine;
import dev.gpuward.lease.claim.Claim;
import dev.gpuward.lease.claim.ProcessMatcher;
import dev.gpuward.lease.core.DaemonPolicy;
import dev.gpuward.lease.core.Role;
import dev.gpuward.lease.engine.Engine;
import dev.gpuward.lease.engine.EngineCommandLine;
import dev.gpuward.lease.probe.GpuBackend;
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

  public GpuBackend backend() {
    return settings.choice(GPU_BACKEND, List.of(GpuBackend.values())).orElse(GpuBackend.AUTO);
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
    found.whyIncomplete().ifPresent(why -> console.tell("there may be more GPUs: " + why.reason()));
    return found.seen();
  }

  public DaemonPolicy policy() {
    return new DaemonPolicy(
        settings.size(DaemonCommand.RESERVE).orElse(DaemonPolicy.DEFAULT.reserve()),
        settings.duration(DaemonCommand.MIN_TURN).orElse(DaemonPolicy.DEFAULT.minimumTurn()),
        settings
            .duration(DaemonCommand.RELEASE_TIMEOUT)
            .orElse(DaemonPolicy.DEFAULT.releaseTimeout()),
        settings.isOn(DaemonCommand.STRICT_RELEASE),
        settings.list(DaemonCommand.ALLOW),
        settings.size(DaemonCommand.APU_RAM_FLOOR).orElse(DaemonPolicy.DEFAULT.apuRamFloor()));
  }

  public List<Claim> claims() {
    return settings.config().entries("claim").entrySet().stream()
        .map(entry -> claim(entry.getKey(), entry.getValue()))
        .toList();
  }

  public List<AdoptedEngine> adoptedEngines() {
    return settings.config().entries("adopt").entrySet().stream()
        .map(entry -> adopted(entry.getKey(), entry.getValue()))
        .toList();
  }

  private Claim claim(String name, TomlSection entry) {
    Settings own = settings.within(entry.allowOnly(keys("steam", "action", "linger")));
    ProcessMatcher rule =
        entry.bool("steam").orElse(false)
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

  private AdoptedEngine adopted(String name, TomlSection entry) {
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
            .engine(new EngineCommandLine(List.of(), Map.of()))
            .orElseThrow(() -> entry.invalid("engine", "is missing"));
    ProcessMatcher rule =
        rule(entry)
            .orElseThrow(
                () ->
                    entry.invalid(
                        "exe",
                        "is missing. It tells the engine's processes, as in exe = \"ollama\"."));
    return new AdoptedEngine(options.terms(name, Role.ADOPTED), rule, engine, entry.scalars("gpu"));
  }

  private static List<String> keys(String... more) {
    return Stream.concat(RULE_KEYS.stream(), Stream.of(more)).toList();
  }

  private static ProcessMatcher steam(TomlSection entry) {
    return new ProcessMatcher(
        entry.text("exe"),
        pattern(entry, "command_line"),
        ProcessMatcher.STEAM.ancestor(),
        ProcessMatcher.STEAM.ancestorCommand(),
        pattern(entry, "exclude"));
  }

  /** Empty if it would match every process. */
  private static Optional<ProcessMatcher> rule(TomlSection entry) {
    if (Stream.of("exe", "command_line", "ancestor", "ancestor_command_line")
        .anyMatch(key -> !entry.text(key).orElse("").isBlank())) {
      return Optional.of(
          new ProcessMatcher(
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
