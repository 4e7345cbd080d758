package dev.gpuward.lease.daemon;

import static java.util.Objects.requireNonNull;

import dev.gpuward.base.Durations;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Text;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.host.Host;
import dev.gpuward.lease.core.Card;
import dev.gpuward.lease.core.CardState;
import dev.gpuward.lease.core.Effect;
import dev.gpuward.lease.core.Event;
import dev.gpuward.lease.core.Input;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.Scheduler;
import dev.gpuward.lease.core.Stage;
import dev.gpuward.lease.core.State;
import dev.gpuward.lease.core.Wait;
import dev.gpuward.lease.journal.EventLog;
import dev.gpuward.lease.journal.Journal;
import dev.gpuward.lease.probe.Probe;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.os.Mailbox;
import dev.gpuward.os.Poll;
import dev.gpuward.os.Self;
import dev.gpuward.os.Signal;
import dev.gpuward.system.ProcessId;
import dev.gpuward.system.ProcessStat;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * Runs each step of the scheduler, writes it to the journal, and only then carries out its effects.
 */
final class Broker {
  /**
   * When more reasons than this change at once, those far back in the queue are sent only now and
   * then.
   */
  private static final int FEW_EXPLANATIONS = 64;

  private static final int LONG_QUEUE = 100;
  private static final long EXPLANATION_PERIOD = 2 * Durations.SECOND;

  private final Journal journal;
  private final HistoryRecorder history;
  private final Sessions sessions;
  private final Consumer<String> log;
  private final MemberScanner scanner;
  private final Pidfds pidfds;
  private final SuspendedWaiters suspended;
  private final boolean isSimulated;
  private final Map<PciAddress, Sampler> samplers = new HashMap<>();

  /**
   * The reasons that have yet to be sent to waiters. They are sent last, and only the latest, so
   * that they never delay a grant.
   */
  private final Set<Long> unexplained = new HashSet<>();

  /** Samples that have come, and that the next step takes in together. */
  private final List<Input> pending = new ArrayList<>();

  /** New requests, which the next step takes in before all else. */
  private final List<Input.Asked> arrivals = new ArrayList<>();

  private State state;
  private boolean isCountDue = true;
  private Map<PciAddress, String> unfit = Map.of();
  private long lastExplainedAll;
  private long lastSuspensionCheck;

  Broker(
      Scheduler.Step first,
      Host proc,
      Journal journal,
      HistoryRecorder history,
      Sessions sessions,
      boolean isSimulated,
      Consumer<String> log) {
    this.suspended = new SuspendedWaiters(proc);
    this.isSimulated = isSimulated;
    this.state = first.state();

    this.journal = journal;
    this.history = history;
    this.sessions = sessions;
    this.log = log;
    this.scanner = new MemberScanner(proc);
    this.pidfds = new Pidfds(proc);
  }

  /** Samples come back through the mailbox, so that all steps are taken by one thread. */
  void begin(Scheduler.Step first, List<Probe> probes, Mailbox mailbox) {
    for (Probe probe : probes) {
      samplers.put(
          probe.card().address(),
          new Sampler(probe, input -> mailbox.post(() -> fromSampler(input)), log).start());
    }
    carryOut(first);
  }

  State state() {
    return state;
  }

  List<Card> cards() {
    return state.cards().values().stream().map(CardState::card).toList();
  }

  Journal journal() {
    return journal;
  }

  HistoryRecorder history() {
    return history;
  }

  void step(Input input) {
    step(List.of(input));
  }

  /**
   * A step that would serve a suspended waiter is thrown away, and is taken again with that known.
   */
  void step(List<? extends Input> more) {
    long firstArrival = state.counters().lease() + 1;
    int arrived = arrivals.size();
    var inputs = new ArrayList<Input>(arrivals);
    arrivals.clear();
    inputs.addAll(more);
    var all = new ArrayList<>(inputs);
    Scheduler.Step step = Scheduler.step(state, Self.now(), all);
    var told = new HashSet<Input>();
    while (told.addAll(suspended.overlookedBy(step, state))) {
      all = new ArrayList<>(told);
      all.addAll(inputs);
      step = Scheduler.step(state, Self.now(), all);
    }
    carryOut(step);
    LongStream.range(firstArrival, firstArrival + arrived)
        .forEach(
            id -> state.lease(id).filter(lease -> lease.is(Stage.WAITING)).ifPresent(this::inform));
  }

  /** The id of the lease that this process has, or that its request will get. */
  long leaseIdOf(ProcessId client) {
    if (arrivals.stream().anyMatch(asked -> asked.client().process().equals(client))) {
      admitArrivals();
    }
    return state
        .leaseOf(client)
        .map(Lease::id)
        .orElse(state.counters().lease() + arrivals.size() + 1);
  }

  /** Leaves a new request to the next step, so that a burst of them takes few steps. */
  void admitLater(Input.Asked asked) {
    arrivals.add(asked);
  }

  void admitArrivals() {
    if (!arrivals.isEmpty()) {
      step(List.of());
    }
  }

  /**
   * Whether samples are under way that the next step had better wait for, because each step over a
   * long queue is costly.
   */
  boolean awaitsSamples() {
    return state.leases().size() > LONG_QUEUE
        && !pending.isEmpty()
        && pending.size() < state.cards().values().stream().filter(CardState::isBeingRead).count();
  }

  /**
   * Lists the processes again if that one may belong to a lease. A scan for each of a burst of
   * requests would cost too much.
   */
  void countIfMember(ProcessStat process) {
    if (scanner.mayBelong(state, process)) {
      count();
    }
  }

  /**
   * Records that a client has started its command. The processes are listed first, since a client's
   * word alone must not make a process a member. If the scan may have missed the command, nothing
   * is recorded, and the lease lasts until the client and all of its processes have gone.
   */
  void started(long id, Optional<Integer> pid, boolean wasAlreadyRunning) {
    if (wasAlreadyRunning) {
      scanner.examineAllAgain();
    }
    pid.ifPresent(command -> scanner.examineCommand(id, command));
    count();
    if (pid.isEmpty()
        || state.lease(id).filter(lease -> scanner.isAccountedFor(lease, pid.get())).isPresent()) {
      step(new Input.Started(id, pid));
    }
  }

  /**
   * Records that clients have gone. The processes are listed first, so that a command that has just
   * ended is not taken for an orphan.
   */
  void left(List<Long> leases) {
    if (state.holders().stream().anyMatch(holder -> leases.contains(holder.id()))) {
      count();
    }
    if (!leases.isEmpty()) {
      step(leases.stream().map(Input.Left::new).toList());
    }
  }

  /** What is left to do before the daemon waits. Returns how long it may wait. */
  long catchUp(Poll poll) {
    if (isCountDue || Self.now() - scanner.lastTaken() >= Durations.SECOND) {
      isCountDue = false;
      pending.addAll(0, scanner.take(state, Self.now()));
    }
    if (Self.now() - lastSuspensionCheck >= Durations.SECOND) {
      lastSuspensionCheck = Self.now();
      pending.addAll(suspended.routine(state));
    }
    step(List.copyOf(pending));
    pending.clear();
    if (!unexplained.isEmpty()
        && state.holders().stream().anyMatch(holder -> holder.stage().isLeaving())) {
      // A reason is worded before the drain that it leads to, so one more step brings it up to
      // date.
      step(List.of());
    }
    explain();
    isCountDue |= pidfds.follow(state.holders());
    pidfds.watch(poll, () -> isCountDue = true);
    return isCountDue ? 0 : state.timeout(Self.now());
  }

  private void explain() {
    boolean isForAll =
        unexplained.size() <= FEW_EXPLANATIONS
            || Self.now() - lastExplainedAll >= EXPLANATION_PERIOD;
    lastExplainedAll =
        isForAll && unexplained.size() > FEW_EXPLANATIONS ? Self.now() : lastExplainedAll;
    for (Iterator<Long> each = unexplained.iterator(); each.hasNext(); ) {
      long id = each.next();
      Optional<Wait> told = state.lease(id).flatMap(Lease::told);
      if (isForAll || told.isEmpty() || told.get().place() <= Wait.EXPLAINED_PLACES) {
        told.ifPresent(why -> tell(id, () -> Replies.waiting(state, id, why)));
        each.remove();
      }
    }
  }

  void count() {
    isCountDue = false;
    List<Input.Counted> counts = scanner.take(state, Self.now());
    if (!counts.isEmpty()) {
      step(counts);
    }
  }

  /**
   * Takes in a sample. If a process appeared on the card or left it, the members are listed again,
   * since it may be one of them.
   */
  private void fromSampler(Input input) {
    if (input instanceof Input.Sampled(var card, var sample)) {
      Set<ProcessId> known =
          state.card(card).latest().map(last -> last.users().keySet()).orElse(Set.of());
      isCountDue |= !state.holders().isEmpty() && !known.equals(sample.users().keySet());
    }
    pending.add(input);
  }

  private void carryOut(Scheduler.Step step) {
    State before = state;
    state = step.state();
    var announced = new TreeMap<Long, JsonObject>();
    for (Effect effect : step.effects()) {
      if (effect instanceof Effect.Announce(Event event)) {
        announced.put(event.sequence(), EventLog.toJson(event, Instant.now()));
      }
    }
    journal.record(state, announced, Self.now());
    for (Effect effect : step.effects()) {
      switch (effect) {
        case Effect.Announce(Event event) ->
            announce(event, requireNonNull(announced.get(event.sequence())));
        case Effect.Decline(Event event) ->
            tell(
                event.lease().orElseThrow(),
                () ->
                    Connection.reply("event").put("event", EventLog.toJson(event, Instant.now())));
        case Effect.Start(Lease lease) ->
            tell(lease.id(), () -> Replies.granted(state, lease, unfit));
        case Effect.Explain(long lease, _) -> unexplained.add(lease);
        case Effect.Rest(var card) -> requireNonNull(samplers.get(card)).rest();
        case Effect.Count _ -> isCountDue = true;
        case Effect.Send send -> signal(send);
        case Effect.Read(var card, var purpose) ->
            requireNonNull(samplers.get(card))
                .read(
                    purpose,
                    state.holders().stream()
                        .filter(lease -> lease.cards().contains(card))
                        .toList());
      }
    }
    history.follow(before, step);
    for (Lease lease : state.holders()) {
      if (before
          .lease(lease.id())
          .filter(
              old ->
                  old.phase().step() == lease.phase().step()
                      && old.members().isEmpty() == lease.members().isEmpty()
                      && holdsModel(old) == holdsModel(lease))
          .isEmpty()) {
        inform(lease);
      }
    }
  }

  /** Tells a client its lease's stage, which for an engine is also what to do next. */
  void inform(Lease lease) {
    tell(lease.id(), () -> Replies.state(lease, holdsModel(lease)));
  }

  /**
   * A simulated card shows memory for every command, which says nothing of what an engine is doing.
   */
  boolean holdsModel(Lease lease) {
    return !isSimulated && lease.role().serves() && lease.holdsModel();
  }

  /** Its processes are counted among the lease's, and never signalled. */
  void addContainer(long lease, String id) {
    scanner.addContainer(lease, id);
    isCountDue = true;
  }

  private void announce(Event event, JsonObject json) {
    JsonObject message = Connection.reply("event").put("event", json);
    sessions.all().stream()
        .filter(session -> session.wants(event))
        .forEach(session -> session.connection.send(message));
    if (event.kind().isTrouble()) {
      log.accept(
          event.kind()
              + " "
              + event.name().orElse(Text.and(event.cards()))
              + ": "
              + event.reason());
    }
  }

  private void tell(long lease, Supplier<JsonObject> message) {
    sessions.clientOf(lease).ifPresent(session -> session.connection.send(message.get()));
  }

  private void signal(Effect.Send send) {
    // A nested wrapper's signal detector must not get the signal. If it did, that wrapper would
    // think that its command had been signalled too, and would not pass the signal on.
    if (send.signal() != Signal.KILL
        && state.leases().values().stream()
            .anyMatch(lease -> lease.client().unrelatedPids().contains(send.member().pid()))) {
      return;
    }
    try {
      pidfds.send(send.member(), send.signal());
    } catch (IOException e) {
      log.accept(
          "cannot send SIG"
              + send.signal()
              + " to pid "
              + send.member().pid()
              + ": "
              + e.getMessage());
    }
  }

  /** Each card that the health checks last found unfit, with why. */
  Map<PciAddress, String> unfitCards() {
    return unfit;
  }

  void judged(Map<PciAddress, String> found) {
    unfit = found;
    if (!found.isEmpty()) {
      step(new Input.Unfit(found));
    }
  }
}
