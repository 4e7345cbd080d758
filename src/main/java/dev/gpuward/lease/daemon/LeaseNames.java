package dev.gpuward.lease.daemon;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.State;
import java.util.Collection;
import java.util.List;

/** Finds the leases that a request names. */
record LeaseNames(State state) {
  private static final String BY_ID = "id:";
  private static final String BY_NAME = "name:";

  List<Lease> ofClient(int pid) {
    return state.leases().values().stream()
        .filter(lease -> !lease.client().isInternal() && lease.client().process().pid() == pid)
        .toList();
  }

  /** The lease that a word means to this user. A word that could mean two is refused. */
  List<Lease> meant(ClientSession session, String name) {
    List<Lease> named = named(name);
    // A new run may wait behind an old one of its name that has already ended.
    List<Lease> live = named.stream().filter(lease -> !lease.stage().hasEnded()).toList();
    List<Lease> own = live.stream().filter(session::mayCommand).toList();
    List<Lease> meant = !own.isEmpty() ? own : !live.isEmpty() ? live : named;
    // A claim has a lease on each card, and they go together.
    if (meant.size() > 1 && !meant.stream().allMatch(lease -> lease.client().isInternal())) {
      throw new Failure(
          meant.size()
              + " leases are called "
              + name
              + ". Name one by its id: "
              + Text.and(
                  meant.stream()
                      .map(
                          lease ->
                              BY_ID
                                  + lease.id()
                                  + " ("
                                  + lease.stage()
                                  + lease
                                      .members()
                                      .main()
                                      .map(main -> ", pid " + main.pid())
                                      .orElse("")
                                  + ")")
                      .toList()));
    }
    return meant;
  }

  List<Lease> named(String name) {
    Collection<Lease> all = state.leases().values();
    List<Lease> found =
        all.stream()
            .filter(
                lease ->
                    List.of(
                            Long.toString(lease.id()),
                            BY_ID + lease.id(),
                            lease.name(),
                            BY_NAME + lease.name())
                        .contains(name))
            .toList();
    // Namesakes are told apart later. Here the word itself can be read in two ways.
    if (found.stream().map(Lease::name).distinct().count() > 1
        || (found.size() > 1
            && found.stream().anyMatch(lease -> Long.toString(lease.id()).equals(name)))) {
      throw new Failure(
          name
              + " could mean "
              + Text.or(
                  found.stream()
                      .map(lease -> BY_ID + lease.id() + " (called " + lease.name() + ")")
                      .toList())
              + ". Say which, as in "
              + BY_ID
              + found.getFirst().id()
              + ".");
    }
    if (found.isEmpty()) {
      throw new Failure(
          "there is no lease "
              + name
              + "."
              + Spelling.suggest(name, all.stream().map(Lease::name).toList())
              + " See `gpuward status`.");
    }
    return found;
  }
}
