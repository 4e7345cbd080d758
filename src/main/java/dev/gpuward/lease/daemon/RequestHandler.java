package dev.gpuward.lease.daemon;

import static java.util.stream.Collectors.toSet;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.lease.core.Card;
import dev.gpuward.lease.core.CardState;
import dev.gpuward.lease.core.Client;
import dev.gpuward.lease.core.EngineReport;
import dev.gpuward.lease.core.Input;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.LeaseTerms;
import dev.gpuward.lease.core.Refusals;
import dev.gpuward.lease.core.Request;
import dev.gpuward.lease.core.Role;
import dev.gpuward.lease.core.Stage;
import dev.gpuward.lease.core.State;
import dev.gpuward.lease.history.HistoryQuery;
import dev.gpuward.lease.journal.EventLog;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.lease.wire.TermsJson;
import dev.gpuward.os.Self;
import dev.gpuward.system.Accounts;
import dev.gpuward.system.ProcessId;
import dev.gpuward.system.ProcessStat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Answers clients' requests. A client's identity comes from the kernel, and never from its message.
 */
final class RequestHandler {
  /** How long `status` waits for a card's new sample. */
  private static final long SAMPLE_TIMEOUT = Durations.SECOND;

  private static final int MOST_UNRELATED_PIDS = 1000;
  private static final int LONGEST_REASON = 200;
  private final Broker broker;
  private final Host proc;
  private final Sessions sessions;
  private final CardLocks cardLocks;
  private final boolean isSimulated;

  RequestHandler(
      Broker broker, Host proc, Sessions sessions, CardLocks cardLocks, boolean isSimulated) {
    this.cardLocks = cardLocks;
    this.broker = broker;
    this.proc = proc;
    this.sessions = sessions;
    this.isSimulated = isSimulated;
  }

  void answer(ClientSession session, JsonValue request) {
    long version = request.get("v").asLong();
    if (version != Connection.VERSION) {
      throw new Failure(
          "the daemon speaks protocol "
              + Connection.VERSION
              + ", not "
              + version
              + ". Restart it with the same gpuward as its clients.");
    }
    if (!request.get("op").text().equals("acquire")) {
      // This request may be about a lease that was asked for a moment ago.
      broker.admitArrivals();
    }
    switch (request.get("op").text()) {
      case "acquire" -> acquire(session, request);
      case "started" ->
          started(session, request.find("pid").map(pidsOf(session)::translate), false);
      case "release" -> release(ownLease(session));
      case "container" -> broker.addContainer(ownLease(session), request.get("container").text());
      case "report" ->
          broker.step(
              new Input.Reported(
                  ownLease(session),
                  request.get("report").oneOf(EngineReport.values()),
                  request.find("step").map(JsonValue::asLong).orElse(0L)));
      case "resume" ->
          command(
              session,
              names().meant(session, request.get("name").text()),
              lease -> new Input.Reported(lease.id(), EngineReport.WANTED, 0));
      case "status" -> askStatus(session, request);
      case "events" -> events(session, request);
      case "stop" -> stop(session, request);
      case "check" -> check(session, request);
      case "history" -> history(session, request);
      case "exited" ->
          broker
              .history()
              .exited(
                  session.peer.pid(),
                  request.get("lease").asLong(),
                  request.get("exit_code").asLong(0, 255));
      case "reclaim" ->
          reclaim(session, request.find("name").map(JsonValue::text), request.isSet("yes"));
      default -> throw request.get("op").invalid(Connection.UNKNOWN_OPERATION);
    }
  }

  private void acquire(ClientSession session, JsonValue json) {
    ClientPids pids = pidsOf(session);
    ProcessStat process = client(session, json.find("for_child").map(pids::translate));
    LeaseTerms terms = TermsJson.read(json);
    if (terms.drainPolicy().role() == Role.ADOPTED) {
      throw json.get("role")
          .invalid("cannot be asked for: an engine is adopted through the config");
    }
    List<Card> all = broker.cards();
    List<String> selectors = texts(json, "gpu");
    CardSelection cards =
        terms.drainPolicy().role().isHold()
            // A card that a virtual machine has needs no clearing, and would hold up the rest.
            ? CardSelection.forHold(
                all.stream()
                    .filter(
                        card ->
                            !selectors.isEmpty() || !broker.state().card(card.address()).isAway())
                    .toList(),
                selectors)
            : selection(json)
                .avoiding(
                    json.find("running").isPresent() || isGranted(process.id())
                        ? Map.of()
                        : broker.unfitCards(),
                    selectors)
                .except(texts(json, "except"));
    Set<Integer> unrelatedPids =
        json.items("bystanders").stream()
            .limit(MOST_UNRELATED_PIDS)
            .map(pids::translate)
            // These processes will be spared signals, so a client must not be able to name another
            // user's.
            .filter(
                pid ->
                    ProcessStat.of(proc, pid)
                        .ifKnown()
                        .filter(child -> child.parent() == process.id().pid())
                        .isPresent())
            .collect(toSet());
    Optional<Integer> running = json.find("running").map(pids::translate);
    // The client may be a member of another lease, or its earlier lease may just have ended.
    broker.countIfMember(process);
    long id = broker.leaseIdOf(process.id());
    if (running.isEmpty() && leasesForItself(process.id(), id)) {
      throw new Failure(
          "this process holds a lease for itself already, and a process can have only one");
    }
    sessions.bind(session, id);
    var asked =
        new Input.Asked(
            new Request(terms, cards.candidates(), cards.count()),
            new Client(
                process.id(),
                session.peer.uid(),
                process.group(),
                unrelatedPids,
                Self.now(),
                Client.Link.CONNECTED),
            running.isPresent());
    if (running.isEmpty()
        && json.find("container").isEmpty()
        && broker.state().lease(id).isEmpty()) {
      broker.admitLater(asked);
      return;
    }
    broker.step(asked);
    json.find("container").ifPresent(container -> broker.addContainer(id, container.text()));
    running.ifPresent(_ -> started(session, running, true));
    broker.state().lease(id).ifPresent(broker::inform);
  }

  /** The process whose lease it is to be: the one that asks, or a child of it. */
  private ProcessStat client(ClientSession session, Optional<Integer> child) {
    Fact<ProcessStat> found = ProcessStat.of(proc, child.orElse(session.peer.pid()));
    ProcessStat process =
        found
            .ifKnown()
            .orElseThrow(
                () ->
                    new Failure(
                        "the daemon cannot see the process that asks"
                            + found
                                .whyUnknown()
                                .map(why -> ": " + why.reason())
                                .orElse(". It must run in the same pid namespace, or one above.")));
    if (child.isPresent() && process.parent() != session.peer.pid()) {
      throw new Failure("pid " + child.get() + " is not a child of the process that asks");
    }
    return process;
  }

  private boolean isGranted(ProcessId client) {
    return broker.state().holders().stream()
        .anyMatch(lease -> lease.client().process().equals(client) && !lease.stage().hasEnded());
  }

  private CardSelection selection(JsonValue request) {
    return CardSelection.of(
        broker.cards(),
        texts(request, "gpu"),
        request.find("count").map(count -> (int) count.asLong(1, Integer.MAX_VALUE)));
  }

  private static List<String> texts(JsonValue request, String key) {
    return request.items(key).stream().map(JsonValue::text).toList();
  }

  private void check(ClientSession session, JsonValue request) {
    CardSelection cards = selection(request);
    var wanted = new Request(TermsJson.read(request), cards.candidates(), cards.count());
    session.connection.send(
        Connection.reply("check")
            .put("cards", cards.candidates())
            .put("count", cards.count())
            .put("refusal", Refusals.of(broker.state(), wanted)));
  }

  private void history(ClientSession session, JsonValue request) {
    broker
        .history()
        .read(
            broker.state(),
            HistoryQuery.read(request),
            request.find("after").map(JsonValue::asLong).orElse(0L),
            page -> session.sendIfOpen(Connection.reply("history").put("leases", page)),
            why -> session.sendIfOpen(Connection.reply("error").put("message", why)));
  }

  private void stop(ClientSession session, JsonValue request) {
    List<Lease> leases =
        request
            .find("client_pid")
            .map(pid -> names().ofClient(pidsOf(session).translate(pid)))
            .orElseGet(() -> names().meant(session, request.get("name").text()));
    String by =
        new Accounts(proc).userName(session.peer.uid())
            + request
                .find("because")
                .map(why -> ": " + Text.ascii(why.text(), LONGEST_REASON))
                .orElse("");
    command(session, leases, lease -> new Input.Stop(lease.id(), by));
  }

  private boolean leasesForItself(ProcessId client, long id) {
    return broker
        .state()
        .lease(id)
        .filter(lease -> lease.hasProcesses() && lease.members().main().equals(Optional.of(client)))
        .isPresent();
  }

  private void started(ClientSession session, Optional<Integer> pid, boolean longAgo) {
    long id = ownLease(session);
    Optional<Lease> own =
        broker
            .state()
            .lease(id)
            .filter(lease -> lease.hasProcesses() && pid.equals(Optional.of(session.peer.pid())));
    if (own.isPresent()) {
      ProcessId client = own.get().client().process();
      Optional<Lease> outer =
          broker.state().holders().stream()
              .filter(other -> other.id() != id && other.members().all().contains(client))
              .findAny();
      if (outer.isPresent()) {
        broker.step(new Input.Released(id));
        throw new Failure(
            "this process belongs to the lease "
                + outer.get().name()
                + " already, so it cannot lease for itself");
      }
    }
    broker.started(id, pid, longAgo);
  }

  private void release(long id) {
    if (broker
        .state()
        .lease(id)
        .filter(lease -> lease.role() == Role.PASSTHROUGH && !lease.is(Stage.WAITING))
        .isPresent()) {
      throw new Failure("a passthrough cannot be released: it ends with its command");
    }
    broker.step(new Input.Released(id));
  }

  private static long ownLease(ClientSession session) {
    return session.lease.orElseThrow(() -> new Failure("that request must follow \"acquire\""));
  }

  private ClientPids pidsOf(ClientSession session) {
    return new ClientPids(proc, session.peer.pid());
  }

  private void askStatus(ClientSession session, JsonValue request) {
    session.mostWaiters =
        request
            .find("most_waiters")
            .map(most -> most.asLong(0, Long.MAX_VALUE))
            .orElse(Long.MAX_VALUE);
    session.statusAsked =
        Optional.of(new CardState.Stamp(broker.state().counters().sample(), Self.now()));
    broker.step(new Input.Look(List.copyOf(broker.state().cards().keySet())));
  }

  /** Sends the status to those whose samples have come. Returns whether any is still waiting. */
  boolean sendStatuses() {
    State state = broker.state();
    long now = Self.now();
    for (ClientSession session : sessions.all()) {
      if (session
          .statusAsked
          .filter(
              asked ->
                  state.cards().values().stream()
                      .noneMatch(card -> isWorthWaitingFor(card, asked, now)))
          .isPresent()) {
        session.statusAsked = Optional.empty();
        JsonObject report =
            JsonObject.report()
                .put("daemon_pid", Self.pid())
                .put("simulated", isSimulated)
                .put("journal_error", broker.journal().problem())
                .put("other_daemons", cardLocks.conflicts());
        session.connection.send(
            Connection.reply("status")
                .put(
                    "status",
                    new StatusJson(state, new Accounts(proc), now)
                        .into(report, session.mostWaiters)));
      }
    }
    return sessions.all().stream().anyMatch(session -> session.statusAsked.isPresent());
  }

  private static boolean isWorthWaitingFor(CardState card, CardState.Stamp asked, long now) {
    return card.isBeingRead()
        && card.answered().number() <= asked.number()
        && now - Math.min(card.asked().at(), asked.at()) < SAMPLE_TIMEOUT;
  }

  private void events(ClientSession session, JsonValue request) {
    // A number above our last event's was given out before the journal was lost and numbering began
    // again.
    long since =
        request
            .find("since")
            .map(sequence -> sequence.asLong(0, Long.MAX_VALUE))
            .filter(sequence -> sequence <= broker.state().counters().event())
            .orElse(0L);
    EventLog log = broker.journal().events();
    session.followsEvents = request.isSet("follow");
    session.connection.send(
        Connection.reply("events")
            .put("events", log.after(since))
            .put("missed", log.missedAfter(since))
            .put("last", broker.state().counters().event()));
  }

  private void reclaim(ClientSession session, Optional<String> name, boolean yes) {
    List<Lease> stuck =
        name.map(names()::named).orElseGet(broker.state()::holders).stream()
            .filter(lease -> lease.is(Stage.STUCK))
            .toList();
    if (yes) {
      command(session, stuck, lease -> new Input.Reclaim(lease.id()));
    } else {
      session.connection.send(
          Connection.reply("leases")
              .put("leases", stuck.stream().map(lease -> describe(session, lease)).toList()));
    }
  }

  /** Lists the leases, and then sends the events of those that this user may command. */
  private void command(ClientSession session, List<Lease> leases, Function<Lease, Input> order) {
    session.connection.send(
        Connection.reply("leases")
            .put("leases", leases.stream().map(lease -> describe(session, lease)).toList()));
    for (Lease lease : leases) {
      if (session.mayCommand(lease)) {
        session.watched.add(lease.id());
        broker.step(order.apply(lease));
      }
    }
  }

  private JsonObject describe(ClientSession session, Lease lease) {
    return new StatusJson(broker.state(), new Accounts(proc), Self.now())
        .lease(lease)
        .put("permitted", session.mayCommand(lease));
  }

  private LeaseNames names() {
    return new LeaseNames(broker.state());
  }
}
