package dev.gpuward.lane.platform;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.knowledge.GpuModels;
import dev.gpuward.knowledge.Knowledge;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** One GPU of a platform. An NVIDIA GPU has no architecture here, and its part is its name. */
public record Accelerator(
    Optional<Architecture> architecture, Optional<String> part, Optional<Long> memory) {
  private static final String NVIDIA = "nvidia-";

  /** From a target, a family's label or a part, as a person types them. */
  public static Optional<Accelerator> parse(String form) {
    if (form.strip().toLowerCase(Locale.ROOT).startsWith(NVIDIA)) {
      return Optional.of(
          new Accelerator(Optional.empty(), Optional.of(nvidiaPart(form)), Optional.empty()));
    }
    Optional<GpuModels.Model> part = Knowledge.current().gpus().ofPart(form.strip());
    return Architecture.parse(part.map(model -> model.gfx().toString()).orElse(form))
        .map(
            found ->
                new Accelerator(
                    Optional.of(found), part.flatMap(GpuModels.Model::part), Optional.empty()));
  }

  /** An error calls the text by {@code name}. */
  public static Accelerator parse(String name, String form) {
    return parse(form)
        .orElseThrow(
            () ->
                new Failure(
                    name
                        + " "
                        + form
                        + " is not a target such as gfx950, a family such as gfx94X-dcgpu, or one of the parts "
                        + Text.and(Knowledge.current().gpus().parts())
                        + ". Other cards go by their target, which `gpuward gpus` shows."));
  }

  static Accelerator of(Gpu gpu) {
    Optional<String> part = Optional.empty();
    if (gpu instanceof AmdCard card) {
      part = card.model().ifKnown().flatMap(GpuModels.Model::part);
    } else if (gpu.vendor() == Vendor.NVIDIA) {
      part = gpu.name().ifKnown().map(Accelerator::nvidiaPart);
    }
    return new Accelerator(
        gpu.gfx().ifKnown().flatMap(gfx -> Architecture.parse(gfx.toString())),
        part,
        gpu.readings().vram().total().ifKnown());
  }

  private static String nvidiaPart(String name) {
    String words =
        String.join("-", Text.words(name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", " ")));
    return words.startsWith(NVIDIA) ? words : NVIDIA + words;
  }

  public boolean isIdentified() {
    return architecture.isPresent() || part.isPresent();
  }

  /** Whether the other GPU is of the kind that this one names. */
  public boolean covers(Accelerator other) {
    return part.isPresent()
        ? part.equals(other.part)
        : architecture.flatMap(own -> other.architecture.filter(own::covers)).isPresent();
  }

  /** Features never reach it. */
  public String slug() {
    return isIdentified()
        ? Stream.concat(architecture.map(Architecture::target).stream(), part.stream())
            .collect(joining("-"))
        : "unknown";
  }
}
