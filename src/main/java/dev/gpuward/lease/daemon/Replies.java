package dev.gpuward.lease.daemon;

import dev.gpuward.base.JsonObject;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.lease.core.Card;
import dev.gpuward.lease.core.CardState;
import dev.gpuward.lease.core.CardUsage;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.State;
import dev.gpuward.lease.core.Wait;
import dev.gpuward.lease.wire.Connection;
import java.util.Map;
import java.util.Optional;

/** What a lease's client is told. */
final class Replies {
  private Replies() {}

  static JsonObject granted(State state, Lease lease, Map<PciAddress, String> unfit) {
    return Connection.reply("granted")
        .put("lease", lease.id())
        .put("tag", OrphanSearch.tagOf(lease))
        .put(
            "cards",
            lease.cards().stream()
                .map(
                    card ->
                        granted(state.card(card), lease.share(card))
                            .put("unfit", Optional.ofNullable(unfit.get(card))))
                .toList());
  }

  private static JsonObject granted(CardState state, CardUsage share) {
    Card card = state.card();
    return new JsonObject()
        .put("pci", card.address())
        .put("label", card.label())
        .put("vendor", card.vendor())
        .put("visible_as", share.visibleAs())
        .put("contested", share.contest())
        .put("vram_total_bytes", state.latest().map(sample -> sample.total().vram()));
  }

  static JsonObject state(Lease lease, boolean holdsModel) {
    return Connection.reply("state")
        .put("lease", lease.id())
        .put("stage", lease.stage())
        .put("step", lease.phase().step())
        .put("members", lease.members().all().size())
        .put("stopped", lease.turn().mustStop())
        .put("holds_model", holdsModel)
        .put("peak_bytes", lease.peak());
  }

  static JsonObject waiting(State state, long id, Wait why) {
    Lease lease = state.lease(id).orElseThrow();
    return StatusJson.explain(why, Connection.reply("waiting").put("lease", id))
        .put("cards", lease.cards().stream().map(card -> state.card(card).label()).toList())
        .put("count", lease.request().count());
  }
}
