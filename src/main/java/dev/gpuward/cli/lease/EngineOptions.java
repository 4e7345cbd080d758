package dev.gpuward.cli.lease;

import dev.gpuward.base.Failure;
import dev.gpuward.cli.frame.Settings;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.lease.engine.Adapter;
import dev.gpuward.lease.engine.Custom;
import dev.gpuward.lease.engine.Engine;
import dev.gpuward.lease.engine.EngineKind;
import dev.gpuward.lease.engine.EngineKinds;
import dev.gpuward.lease.engine.Http;
import dev.gpuward.lease.engine.Launch;
import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Which engine a command is, and how to talk to it. */
record EngineOptions(Settings settings) {
  static void describe(Syntax syntax) {
    syntax
        .option(
            "--engine",
            "ENGINE",
            "llama.cpp, vllm, sglang, ollama, comfyui, llama-swap, custom, or none.")
        .option("--engine-url", "URL", "Where the engine listens, if its command does not say.")
        .option(
            "--engine-key-file",
            "FILE",
            "Its bearer key, if its command does not say. Or set GPUWARD_ENGINE_KEY.")
        .option("--load-timeout", "DURATION", "How long it may take to become ready (10m).")
        .flag("--park", "In a drain, have it give its memory back and live on.")
        .option("--drain-max", "DURATION", "How long it may stay busy in a drain, or none.")
        .option("--ready", "CALL", "For a custom engine, a URL or a command: is it ready?")
        .option("--busy", "CALL", "The same: is it busy?")
        .option("--park-with", "CALL", "The same: give the memory back.")
        .option("--resume-with", "CALL", "The same: take it again.");
  }

  Optional<Engine> engine(Launch launch) {
    Optional<Object> chosen =
        settings.choice(
            "--engine",
            Stream.<Object>concat(EngineKinds.ALL.stream(), Stream.of("none")).toList());
    Optional<EngineKind> kind =
        chosen.isPresent()
            ? chosen.filter(EngineKind.class::isInstance).map(EngineKind.class::cast)
            : EngineKinds.startedBy(launch)
                .or(() -> settings.find("--engine-url").map(_ -> EngineKinds.CUSTOM));
    return kind.map(found -> engine(found, launch));
  }

  private Engine engine(EngineKind kind, Launch launch) {
    if (kind == EngineKinds.CUSTOM && settings.find("--engine-url").isEmpty()) {
      throw settings.invalid(
          "--engine", "custom needs its address too, in " + settings.spelt("--engine-url"));
    }
    URI url =
        settings
            .find("--engine-url")
            .map(given -> Engine.url(given.name(), given.text()))
            .orElseGet(() -> kind.address(launch));
    Optional<String> key =
        settings
            .text("--engine-key-file")
            .map(file -> Engine.keyIn(Path.of(settings.expandHome(file))))
            .or(() -> Optional.ofNullable(launch.environment().get("GPUWARD_ENGINE_KEY")))
            .or(() -> kind.key(launch));
    if (key.filter(secret -> !secret.matches("[ -~]+")).isPresent()) {
      throw new Failure("the engine's key must be printable ASCII");
    }
    if (settings.isOn("--park")) {
      Optional<String> lack =
          kind == EngineKinds.CUSTOM
              ? Optional.of("--park-with")
                  .filter(option -> settings.find(option).isEmpty())
                  .map(settings::spelt)
              : kind.parkingNeeds(launch).filter(_ -> EngineKinds.startedBy(launch).isPresent());
      if (lack.isPresent()) {
        throw settings.invalid("--park", "cannot work: " + kind + " parks only with " + lack.get());
      }
    }
    var http = new Http(url, key);
    Adapter adapter =
        kind == EngineKinds.CUSTOM
            ? new Custom(
                http,
                settings.text("--ready"),
                settings.text("--busy"),
                settings.text("--park-with"),
                settings.text("--resume-with"))
            : kind.adapter(http, launch);
    return new Engine(
        kind, http, adapter, settings.duration("--load-timeout").orElse(Engine.USUAL_LOAD_TIME));
  }
}
