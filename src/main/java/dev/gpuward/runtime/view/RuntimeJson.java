package dev.gpuward.runtime.view;

import dev.gpuward.base.JsonObject;
import dev.gpuward.binary.Binary;
import dev.gpuward.binary.Obstacle;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Os;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.runtime.Build;
import dev.gpuward.runtime.BuildFit;
import dev.gpuward.runtime.BuildSelection;
import dev.gpuward.runtime.DetectedGpu;
import dev.gpuward.runtime.Device;
import dev.gpuward.runtime.DeviceReply;
import dev.gpuward.runtime.Inspection;
import dev.gpuward.runtime.RuntimeDevices;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The JSON of runtime inspect, select and devices. */
public final class RuntimeJson {
  private final Os os;

  public RuntimeJson(Os os) {
    this.os = os;
  }

  /** The best backend's fields stand at the top, and the others' in a list. */
  public JsonObject inspection(List<Inspection> backends) {
    return inspection(JsonObject.report(), backends.getFirst())
        .put(
            "other_backends",
            backends.stream().skip(1).map(each -> inspection(new JsonObject(), each)).toList());
  }

  private JsonObject inspection(JsonObject json, Inspection found) {
    return build(json, found.build())
        .put("os", found.files().seen().stream().findFirst().map(Binary::os))
        .put("arch", found.files().seen().stream().findFirst().map(Binary::cpu))
        .put("libraries", found.build().files().stream().map(file -> file.shownOn(os)).toList())
        .put("targets", whole(found.compiled()))
        .put("targets_seen", found.compiled().seen())
        .put("stated_targets", found.build().manifest().targets())
        .put("rocblas_targets", whole(found.kernels()))
        .put("usable_targets", whole(found.usable()))
        .put("needs", whole(found.needs()))
        .put("loads", Fact.derive("", () -> Fact.known(found.obstacles().isEmpty(), "")).ifKnown())
        .put("obstacles", found.obstacles().map(this::obstacle).seen())
        .put(
            "unchecked",
            Stream.of(found.compiled(), found.kernels(), found.needs(), found.obstacles())
                .flatMap(listing -> listing.whyIncomplete().stream())
                .map(UnknownReason::reason)
                .distinct()
                .toList());
  }

  private JsonObject obstacle(Obstacle obstacle) {
    return new JsonObject()
        .put("kind", obstacle.kind())
        .put("library", obstacle.library())
        .put("needed_by", obstacle.neededBy().shownOn(os))
        .put("message", obstacle.sentence());
  }

  public JsonObject selection(BuildSelection selection) {
    return JsonObject.report()
        .put("choice", selection.choice())
        .put("chosen", selection.chosen().map(this::judgement))
        .put("cpu_beside_gpu", selection.leavesGpuIdle())
        .put("adapters", selection.evidence().adapters().map(RuntimeJson::detected).seen())
        .put(
            "adapters_unknown",
            selection.evidence().adapters().whyIncomplete().map(UnknownReason::reason))
        .put("stated", selection.evidence().stated().stream().map(RuntimeJson::detected).toList())
        .put("notes", selection.evidence().notes())
        .put("candidates", selection.candidates().stream().map(this::judgement).toList());
  }

  private JsonObject judgement(BuildFit judgement) {
    return build(new JsonObject(), judgement.build())
        .put("rank", judgement.build().rank())
        .put("fits", judgement.fits())
        .put(
            "reasons",
            judgement.reasons().stream()
                .map(
                    reason ->
                        new JsonObject()
                            .put("kind", reason.kind())
                            .put("wanted", reason.wanted())
                            .put("found", reason.found()))
                .toList())
        .put(
            "coverage",
            judgement.coverage().stream()
                .map(entry -> detected(entry.gpu()).put("covered", entry.isCovered().ifKnown()))
                .toList())
        .put("unchecked", judgement.unchecked());
  }

  /** With the given devices, which may be fewer than were offered. */
  public JsonObject listed(RuntimeDevices listed, List<Device> devices) {
    DeviceReply reply = listed.reply();
    boolean isUnknown = reply.devices().whyIncomplete().isPresent();
    return build(JsonObject.report(), listed.build())
        .put("version", reply.version())
        .put(
            "devices",
            isUnknown
                ? Optional.empty()
                : Optional.of(devices.stream().map(device -> device(listed, device)).toList()))
        .put(
            "other_adapters",
            listed
                .otherAdapters()
                .map(adapter -> detected(adapter).put("index", Optional.empty()))
                .seen())
        .put("adapters_unknown", listed.otherAdapters().whyIncomplete().map(UnknownReason::reason))
        .put("error", reply.devices().whyIncomplete().map(UnknownReason::reason))
        .put("skipped_plugins", reply.skipped())
        .put("messages", reply.messages());
  }

  private static JsonObject device(RuntimeDevices listed, Device device) {
    return new JsonObject()
        .put("index", device.index())
        .put("name", device.name())
        .put("type", device.type())
        .put("description", device.description())
        .put("memory_free", device.freeBytes())
        .put("memory_total", device.totalBytes())
        .put("pci", device.pins().pci())
        .put("pins", device.pins().all())
        .put("target", listed.adapterOf(device).flatMap(adapter -> adapter.target().ifKnown()));
  }

  private JsonObject build(JsonObject json, Build build) {
    return json.put("id", build.id())
        .put("path", build.path().shownOn(os))
        .put("backend", build.backend())
        .put("abi", build.abi());
  }

  private static JsonObject detected(DetectedGpu gpu) {
    return new JsonObject()
        .put("label", gpu.label())
        .put("vendor", gpu.vendor())
        .put("pci", gpu.pins().pci())
        .put("pins", gpu.pins().all())
        .put("target", gpu.target().ifKnown())
        .put("origin", gpu.target().source());
  }

  private static Optional<List<?>> whole(Listing<?> listing) {
    return listing.whyIncomplete().isPresent() ? Optional.empty() : Optional.of(listing.seen());
  }
}
