package dev.gpuward.lease.core;

import static dev.gpuward.base.Sizes.GIB;
import static dev.gpuward.base.Sizes.MIB;

import dev.gpuward.os.Signal;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * What must hold after every step, judged by the world's truth and not by the scheduler's books.
 */
final class Invariants {
  private final World world;
  private final Set<Long> open = new HashSet<>();
  private final Map<Long, Long> grantedAt = new HashMap<>();
  private final Map<Long, Long> stoppedAt = new HashMap<>();
  private long lastEvent;
  private long lastLease;

  Invariants(World world) {
    this.world = world;
  }

  void forgetLeases() {
    open.clear();
    grantedAt.clear();
    stoppedAt.clear();
  }

  private static void require(boolean holds, String invariant, Object subject) {
    if (!holds) {
      throw new AssertionError("broken: " + invariant + ": " + subject);
    }
  }

  void check(State before, Input input, Scheduler.Step step) {
    for (Effect effect : step.effects()) {
      if (effect instanceof Effect.Announce(Event event)) {
        announced(event, before, input);
      } else if (effect instanceof Effect.Send send) {
        signalled(send);
      } else if (effect instanceof Effect.Read read) {
        require(world.board(read.card()).pending == null, "a card has one sample under way", read);
      }
    }
    require(
        open.equals(step.state().leases().keySet()),
        "no lease is lost, and each has one final event",
        open);
    for (Lease lease : step.state().leases().values()) {
      require(
          lease.shares().size() == (lease.is(Stage.WAITING) ? 0 : lease.request().count()),
          "a lease has all of its cards or none",
          lease);
      if (input instanceof Input.Sampled(var card, var sample)
          && before.lease(lease.id()).filter(old -> old.shares().containsKey(card)).isPresent()) {
        boolean isUnreadable = !Collections.disjoint(lease.members().alive(), sample.unobserved());
        require(
            !isUnreadable
                || lease.charge(card)
                    >= before.lease(lease.id()).orElseThrow().share(card).measured().vram(),
            "an unreadable member keeps its charge",
            lease);
      }
    }
  }

  private void announced(Event event, State before, Input input) {
    require(event.sequence() > lastEvent, "event numbers increase", event);
    lastEvent = event.sequence();
    if (event.lease().isEmpty()) {
      return;
    }
    long id = event.lease().get();
    if (id > lastLease) {
      lastLease = id;
      open.add(id);
    }
    require(open.contains(id), "nothing follows a final event", event);
    Job job = world.jobOf(id).orElseThrow();
    switch (event.kind()) {
      case GRANTED -> {
        require(job.isConnected, "nothing is granted to a client that is not there", event);
        event.cards().forEach(card -> granted(job, world.board(card)));
        grantedAt.put(id, world.now);
      }
      case REATTACHED -> {
        if (world.state.lease(id).filter(lease -> !lease.is(Stage.WAITING)).isPresent()
            && grantedAt.putIfAbsent(id, world.now) == null) {
          require(
              job.needs.isEmpty() || job.cards.stream().noneMatch(board -> board.card.isApu()),
              "an APU has no sized lease",
              event);
        }
      }
      case DRAINING -> {
        stoppedAt.putIfAbsent(id, world.now);
        if (!(input instanceof Input.Stop stop && stop.lease() == id)) {
          drained(job, event, before);
        }
      }
      case RELEASED -> stoppedAt.putIfAbsent(id, world.now);
      case FREED -> event.cards().forEach(card -> freed(job, world.board(card), event));
      case WRITTEN_OFF ->
          require(job.tasks.isEmpty(), "a lease is not written off while a member lives", event);
      default -> {}
    }
    if (event.kind().isFinal()) {
      open.remove(id);
      grantedAt.remove(id);
      stoppedAt.remove(id);
    }
  }

  private void granted(Job job, Board board) {
    Board.Answer answer = board.delivered;
    require(
        answer != null && answer.sample().isPresent() && world.now - answer.at() <= 3000,
        "a grant needs a valid, fresh sample",
        job);
    Sample sample = answer.sample().get();
    long promised = 0;
    for (Job other : world.jobs) {
      Optional<Lease> lease =
          world
              .state
              .lease(other.lease)
              .filter(
                  held ->
                      grantedAt.containsKey(held.id())
                          && held.shares().containsKey(board.address()));
      boolean runsThere = other.isRunning() && other.cards.contains(board) && !other.isLate;
      if (other.equals(job) || (lease.isEmpty() && !runsThere)) {
        continue;
      }
      boolean isStuck = lease.filter(held -> held.is(Stage.STUCK)).isPresent();
      require(
          job.needs.isPresent() && (other.needs.isPresent() || isStuck),
          "a whole card is never shared",
          job + " and " + other);
      long allocated =
          sample.heldBy(lease.map(held -> held.members().all()).orElse(new TreeSet<>())).vram();
      promised += isStuck ? 0 : Math.max(0, other.needs.orElse(0L) - allocated);
    }
    require(
        job.needs.isEmpty() || job.needs.get() <= sample.free() - world.policy.reserve() - promised,
        "a size fits beside what is promised",
        job);
    if (board.card.isApu()) {
      require(job.needs.isEmpty(), "an APU has no sized lease", job);
      require(
          sample.used().gtt() < sample.total().gtt()
              && sample.ram().available().orElse(0L) > 2 * GIB
              && sample.ram().pressure().orElse(0.0) < 10,
          "an APU is granted only with memory to spare",
          job);
    }
  }

  private void drained(Job victim, Event event, State before) {
    require(!victim.pinned, "a pinned lease is never drained", event);
    require(
        world.now - grantedAt.get(victim.lease) >= world.policy.minimumTurn(),
        "a minimum turn is kept",
        event);
    require(
        world.jobs.stream()
            .anyMatch(
                waiter ->
                    event.reason().startsWith("drained for " + waiter.name + " ")
                        && waiter.isConnected
                        && waiter.priority.compareTo(victim.priority) < 0
                        && before
                            .lease(victim.lease)
                            .filter(lease -> lease.members().all().contains(waiter.client))
                            .isEmpty()
                        && waiter.candidates.stream()
                            .anyMatch(board -> event.cards().contains(board.address()))),
        "only a higher waiter for the same card drains",
        event + " in " + before.leases().keySet());
  }

  private void freed(Job job, Board board, Event event) {
    Board.Answer answer = board.delivered;
    require(job.tasks.isEmpty(), "a lease is not freed while a member lives", event);
    require(
        answer != null && answer.sample().isPresent() && answer.began() > job.lastExit,
        "a proof is a sample begun after the last exit",
        event);
    long allowed = (event.reason().startsWith("baseline") ? 16 : 256) * MIB;
    require(
        job.isTainted || board.leftBy(job).most() <= allowed,
        "a freed lease's memory is back in each pool",
        event);
    require(
        !world.policy.strict() || event.reason().startsWith("baseline"),
        "a strict daemon takes only the baseline",
        event);
  }

  private void signalled(Effect.Send send) {
    Job job = world.jobOf(send.lease()).orElseThrow();
    require(!job.isUnreported, "a process that is only presumed is never signalled", send);
    require(
        world.tasks.stream()
            .noneMatch(task -> task.id.equals(send.member()) && !job.equals(task.job)),
        "only members are signalled",
        send);
    require(stoppedAt.containsKey(send.lease()), "only a lease that is ending is signalled", send);
    boolean isReclaimed =
        world
            .state
            .lease(send.lease())
            .flatMap(Lease::stopping)
            .filter(Stopping::reclaimed)
            .isPresent();
    require(
        send.signal() != Signal.KILL
            || isReclaimed
            || world.now - stoppedAt.get(send.lease()) >= Terms.DEFAULT_GRACE,
        "the grace is kept",
        send);
  }
}
