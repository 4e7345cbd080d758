package dev.gpuward.lease.front;

import dev.gpuward.os.Self;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Where requests wait for an engine, and are counted while it serves them. */
public final class Gate {
  static final int MOST_WAITING = 256;

  /**
   * A client that sends one request after another leaves a gap shorter than this, in which the
   * engine is not idle.
   */
  private static final long GAP_BETWEEN_REQUESTS = 100;

  public enum Opening {
    CLOSED,
    /**
     * All but requests for {@link Need#WORK} get through, since a parked engine can still list and
     * download its models.
     */
    NO_WORK,
    OPEN
  }

  /** What a request needs of the engine, from the most. */
  public enum Need {
    /** A request for work, which may take the card from another holder. */
    WORK,
    /**
     * A person's look, such as opening a web page. It takes the card from an idle engine, but never
     * from a job.
     */
    VISIT,
    /**
     * A download or upload of a model. It takes the card as a visit does. But it is slow, and may
     * be lost if it is cut, so it keeps the engine busy.
     */
    TRANSFER,
    /** A request for information, such as the list of models. It takes only a card that is free. */
    QUIET,
    /**
     * A stream of events, which lasts as long as a web page is open. A drain does not wait for it.
     */
    FEED;

    /** Whether the engine is busy for as long as such a request lasts. */
    boolean keepsBusy() {
      return this == WORK || this == TRANSFER;
    }
  }

  /** One request. Its refusal is empty once it is let in, or else says why it never will be. */
  record Ticket(Need need, CompletableFuture<Optional<String>> refusal, AtomicLong countsUntil) {
    /**
     * Counts the request as in progress for this much longer. After that only the engine's own
     * report can delay a drain.
     */
    void countFor(long millis) {
      countsUntil.set(Self.now() + millis);
    }
  }

  /**
   * Where the engine listens. That may change from one start to the next.
   *
   * @param authorization the header with the engine's key, if it has one
   */
  public record Upstream(InetSocketAddress address, Supplier<Optional<String>> authorization) {}

  private final boolean isFronted;
  private final Runnable onDemand;
  private final List<Ticket> waiting = new ArrayList<>();
  private final List<Ticket> inside = new ArrayList<>();
  private Opening opening = Opening.CLOSED;
  private Optional<Upstream> upstream = Optional.empty();
  private boolean wasUsed;
  private long lastBusyAt = Long.MIN_VALUE / 2;
  private String reason = "it is starting";

  /** {@code onDemand} is run when a request begins or ceases to wait, and when a transfer ends. */
  public Gate(boolean isFronted, Runnable onDemand) {
    this.isFronted = isFronted;
    this.onDemand = onDemand;
  }

  /** For an engine whose requests go straight to it. */
  public static Gate unfronted() {
    return new Gate(false, () -> {});
  }

  public boolean isFronted() {
    return isFronted;
  }

  /** Must be called before the gate is first opened. */
  public synchronized void leadTo(Upstream engine) {
    upstream = Optional.of(engine);
  }

  synchronized Upstream upstream() {
    return upstream.orElseThrow();
  }

  public synchronized int waitingRequests() {
    return waiting.size();
  }

  public synchronized long runningRequests() {
    return inside.stream().filter(ticket -> ticket.need() != Need.FEED).count();
  }

  public synchronized void set(Opening next) {
    opening = next;
    if (waiting.removeIf(this::letIn)) {
      onDemand.run();
    }
  }

  /** Whether no request is in progress that a drain must wait for. */
  public boolean isEmpty() {
    return isEmpty(false);
  }

  /** The same, for a drain that may leave the engine running, so that its transfers go on. */
  public synchronized boolean isEmpty(boolean ignoresTransfers) {
    return inside.stream()
        .filter(ticket -> !(ignoresTransfers && ticket.need() == Need.TRANSFER))
        .allMatch(ticket -> ticket.need() == Need.FEED || Self.now() > ticket.countsUntil().get());
  }

  /** Closes the gate if it is empty, with no moment between for a request to get in. */
  public synchronized boolean closeIfEmpty(boolean ignoresTransfers) {
    boolean isEmpty = isEmpty(ignoresTransfers);
    opening = isEmpty ? Opening.CLOSED : opening;
    return isEmpty;
  }

  /** Whether it has had work since this was last asked, or only a moment ago. */
  public synchronized boolean takeUsed() {
    boolean result =
        wasUsed
            || Self.now() - lastBusyAt < GAP_BETWEEN_REQUESTS
            || inside.stream().anyMatch(ticket -> ticket.need().keepsBusy());
    wasUsed = false;
    return result;
  }

  /** The most that any waiting request needs. */
  public synchronized Optional<Need> demand() {
    return waiting.stream().map(Ticket::need).min(Comparator.naturalOrder());
  }

  /** Why requests wait, for those that give up. */
  public synchronized void explain(String why) {
    reason = why;
  }

  /** Turns away the waiting requests that need that much, or less. */
  public synchronized void refuseWaiting(Need most, String why) {
    if (waiting.removeIf(
        ticket ->
            ticket.need().compareTo(most) >= 0 && ticket.refusal().complete(Optional.of(why)))) {
      onDemand.run();
    }
  }

  public synchronized boolean isOpen() {
    return opening == Opening.OPEN;
  }

  public synchronized String reason() {
    return reason;
  }

  synchronized Ticket join(Need need) {
    var ticket = new Ticket(need, new CompletableFuture<>(), new AtomicLong(Long.MAX_VALUE));
    if (letIn(ticket)) {
      return ticket;
    }
    if (waiting.size() >= MOST_WAITING) {
      ticket
          .refusal()
          .complete(Optional.of(MOST_WAITING + " requests are waiting already: " + reason));
    } else {
      waiting.add(ticket);
      onDemand.run();
    }
    return ticket;
  }

  synchronized void leave(Ticket ticket) {
    if (inside.remove(ticket) && ticket.need().keepsBusy()) {
      lastBusyAt = Self.now();
    }
    if (waiting.remove(ticket) || ticket.need() == Need.TRANSFER) {
      onDemand.run();
    }
  }

  private boolean letIn(Ticket ticket) {
    boolean mayPass =
        opening == Opening.OPEN || (opening == Opening.NO_WORK && ticket.need() != Need.WORK);
    if (mayPass) {
      // Once a drain has begun, a stream of polls must not prolong it.
      if (opening == Opening.OPEN || ticket.need().keepsBusy()) {
        inside.add(ticket);
      }
      wasUsed |= ticket.need().keepsBusy();
      ticket.refusal().complete(Optional.empty());
    }
    return mayPass;
  }
}
