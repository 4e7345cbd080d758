package dev.gpuward.lease.daemon;

import dev.gpuward.base.JsonObject;
import dev.gpuward.lease.core.Card;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.Request;
import dev.gpuward.lease.core.Share;
import dev.gpuward.lease.core.State;
import dev.gpuward.lease.core.Wait;
import dev.gpuward.lease.wire.Connection;

/** What a lease's client is told. */
final class Replies {
  private Replies() {}

  static JsonObject granted(State state, Lease lease) {
    return Connection.reply("granted")
        .put("lease", lease.id())
        .put(
            "cards",
            lease.cards().stream()
                .map(card -> granted(state.card(card).card(), lease.share(card)))
                .toList());
  }

  private static JsonObject granted(Card card, Share share) {
    return new JsonObject()
        .put("pci", card.address())
        .put("label", card.label())
        .put("vendor", card.vendor())
        .put("visible_as", share.visibleAs())
        .put("contested", share.contest());
  }

  static JsonObject waiting(State state, long id, Wait why) {
    Request request = state.lease(id).orElseThrow().request();
    return StatusJson.explain(why, Connection.reply("waiting").put("lease", id))
        .put("cards", request.candidates().stream().map(card -> state.card(card).label()).toList())
        .put("count", request.count());
  }
}
