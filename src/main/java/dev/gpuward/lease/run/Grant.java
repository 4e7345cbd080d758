package dev.gpuward.lease.run;

import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.lease.wire.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The cards of a lease, in the order granted.
 *
 * @param tag what the daemon can recognise the command by; empty if the daemon is too old
 */
public record Grant(Optional<String> tag, List<Granted> cards) {
  private static final List<String> VISIBILITY =
      List.of(
          "CUDA_VISIBLE_DEVICES",
          "ROCR_VISIBLE_DEVICES",
          "HIP_VISIBLE_DEVICES",
          "GPU_DEVICE_ORDINAL");

  public record Granted(
      String pci,
      String label,
      Vendor vendor,
      Optional<String> visibleAs,
      Optional<String> contest,
      Optional<Long> totalBytes,
      Optional<String> unfit) {}

  static Grant of(JsonValue message) {
    return new Grant(
        message.find("tag").map(JsonValue::text),
        message.items("cards").stream()
            .map(
                card ->
                    new Granted(
                        card.get("pci").text(),
                        card.get("label").text(),
                        card.get("vendor").oneOf(Vendor.values()),
                        card.find("visible_as").map(JsonValue::text),
                        card.find("contested").map(JsonValue::text),
                        card.find("vram_total_bytes").map(JsonValue::asLong),
                        card.find("unfit").map(JsonValue::text)))
            .toList());
  }

  List<String> addresses() {
    return cards.stream().map(Granted::pci).toList();
  }

  /** Empty if the daemon is too old to say. */
  Optional<Long> largestCard() {
    return cards.stream().flatMap(card -> card.totalBytes().stream()).reduce(Long::max);
  }

  String labels() {
    return Text.and(cards.stream().map(Granted::label).toList());
  }

  /**
   * The environment in which a runtime sees only these cards. Inherited visibility variables are
   * replaced, as they would hide some of the cards.
   */
  List<String> place(List<String> inherited, Consumer<String> warn) {
    List<String> names = cards.stream().flatMap(card -> card.visibleAs().stream()).toList();
    String variable =
        cards.getFirst().vendor() == Vendor.AMD ? "ROCR_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
    var ours = new ArrayList<>(List.of(variable + "=" + String.join(",", names)));
    if (cards.getFirst().vendor() == Vendor.AMD) {
      // Ray refuses to start unless HIP's variable is set too. It counts among the devices that the
      // first one leaves.
      int devices = Text.split(String.join(",", names), ',').size();
      ours.add(
          "HIP_VISIBLE_DEVICES="
              + IntStream.range(0, devices)
                  .mapToObj(Integer::toString)
                  .collect(Collectors.joining(",")));
    }
    cards.forEach(
        card ->
            card.contest()
                .ifPresent(others -> warn.accept(card.label() + " is contested: " + others)));
    cards.forEach(
        card -> card.unfit().ifPresent(why -> warn.accept(card.label() + " is unfit: " + why)));
    var environment = new ArrayList<String>();
    for (String entry : inherited) {
      if (!VISIBILITY.contains(entry.substring(0, Math.max(0, entry.indexOf('='))))) {
        environment.add(entry);
      } else if (!ours.contains(entry)) {
        warn.accept("dropped " + entry + ", since the lease, or --gpu, chooses the card");
      }
    }
    environment.removeIf(entry -> entry.startsWith(Connection.TAG_VARIABLE + "="));
    tag.ifPresent(value -> environment.add(Connection.TAG_VARIABLE + "=" + value));
    if (names.size() == cards.size()) {
      environment.addAll(ours);
    } else {
      warn.accept(
          "the compute driver does not list " + labels() + ", so " + variable + " is not set");
    }
    return environment;
  }
}
