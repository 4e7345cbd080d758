package dev.gpuward.lease.bench;

import static dev.gpuward.base.Sizes.GIB;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Text;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.host.HostPath;
import dev.gpuward.lease.core.Card;
import dev.gpuward.lease.core.DaemonPolicy;
import dev.gpuward.lease.core.Priority;
import dev.gpuward.lease.core.Sample;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.os.JavaChild;
import dev.gpuward.os.TestBuffer;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Hands 64 MiB from one child to another, to show that the driver's figures and a lease agree.
 *
 * @param renderNode the card's, if it is AMD's
 */
public record Allocation(Card card, Optional<HostPath> renderNode) {
  private static final long TIMEOUT = 20 * Durations.SECOND;

  /** Why the check cannot run now, if it cannot. An NVIDIA context alone takes hundreds of MiB. */
  public Optional<String> obstacle(Sample sample) {
    long needed = card.vendor() == Vendor.NVIDIA ? GIB : 2 * TestBuffer.BYTES;
    if (sample.free() < needed) {
      return Optional.of(
          "it needs "
              + Sizes.format(needed)
              + " of free VRAM, and has "
              + Sizes.format(sample.free()));
    }
    if (card.isApu()
        && sample.ram().available().filter(bytes -> bytes >= 2 * GIB + needed).isEmpty()) {
      return Optional.of("an APU needs " + Sizes.format(2 * GIB + needed) + " of available RAM");
    }
    if (card.vendor() == Vendor.AMD && renderNode.isEmpty()) {
      return Optional.of("it has no render node");
    }
    return Optional.empty();
  }

  /**
   * Runs the handover, and reports each fact that it proves. A fact that it cannot prove is a
   * {@link Failure}.
   */
  public void handOver(Bench bench, Consumer<String> shown) throws IOException {
    handOver(bench, TestBuffer.VRAM, TestBuffer.VRAM, shown);
    if (card.isApu()) {
      handOver(bench, TestBuffer.GTT, TestBuffer.GTT, shown);
      handOver(bench, TestBuffer.VRAM, TestBuffer.GTT, shown);
    }
  }

  /**
   * Checks that a request is refused by a daemon whose minimum of free RAM is more than any machine
   * has.
   */
  public void meetRamFloor(Bench bench, Consumer<String> shown) throws IOException {
    Instant began = Instant.now();
    Process child = start(bench, "floor", Priority.BATCH, TestBuffer.GTT, "--wait", "5s");
    Bench.Moment end =
        bench.await(
            "the refusal", TIMEOUT, child, () -> bench.first("floor", began, "refused", "granted"));
    require(
        end.kind().equals("refused") && end.reason().contains(DaemonPolicy.APU_RAM_FLOOR_REASON),
        "an impossible RAM floor kept a child from starting",
        shown);
  }

  private void handOver(Bench bench, int from, int to, Consumer<String> shown) throws IOException {
    Instant began = Instant.now();
    Process a = start(bench, "a", Priority.BATCH, from);
    awaitAttribution(bench, "a", from, a, shown);
    Process b = start(bench, "b", Priority.FOREGROUND, to);
    bench.await("the grant of b", TIMEOUT, b, () -> bench.first("b", began, "granted"));
    List<String> order =
        bench.moments().stream()
            .filter(moment -> !moment.time().isBefore(began))
            .map(
                moment ->
                    moment.name()
                        + " "
                        + moment.kind()
                        + (moment.kind().equals("freed")
                            ? " " + Text.split(moment.reason(), ':').getFirst()
                            : ""))
            .filter(List.of("a draining", "a freed baseline", "b granted")::contains)
            .toList();
    require(
        order.equals(List.of("a draining", "a freed baseline", "b granted")),
        "a was drained and freed at its baseline before b was granted",
        shown);
    awaitAttribution(bench, "b", to, b, shown);
    bench.ask(Connection.request("stop").put("name", "b"));
    Bench.Moment end =
        bench.await(
            "the release of b",
            TIMEOUT,
            bench.daemon(),
            () -> bench.first("b", began, "freed", "stuck"));
    require(end.kind().equals("freed"), "b was freed", shown);
  }

  private static void awaitAttribution(
      Bench bench, String name, int domain, Process child, Consumer<String> shown) {
    String pool = domain == TestBuffer.GTT ? "gtt" : "vram";
    long bytes =
        bench.await(
            "the memory of " + name + " to show",
            TIMEOUT,
            child,
            () ->
                bench.ask(Connection.request("status")).get("status").items("leases").stream()
                    .filter(lease -> lease.get("name").text().equals(name))
                    .flatMap(lease -> lease.find(pool + "_bytes").stream())
                    .map(JsonValue::asLong)
                    .filter(held -> held >= TestBuffer.BYTES)
                    .findAny());
    shown.accept(
        name + " was attributed " + Sizes.format(bytes) + " of " + pool.toUpperCase(Locale.ROOT));
  }

  private static void require(boolean holds, String what, Consumer<String> shown) {
    if (!holds) {
      throw new Failure("it could not be shown that " + what);
    }
    shown.accept(what);
  }

  private Process start(Bench bench, String name, Priority priority, int domain, String... options)
      throws IOException {
    String pci = card.address().toString();
    List<String> run =
        List.of(
            "run",
            "--gpu",
            pci,
            "--as",
            name,
            "--priority",
            priority.toString(),
            "--fail-closed",
            "--");
    List<String> java = JavaChild.command(TestBuffer.class, List.of());
    List<String> where =
        renderNode
            .map(node -> List.of("amd", node.toString(), Integer.toString(domain)))
            .orElse(List.of("nvidia", pci));
    return bench.start(
        name,
        Stream.of(run, List.of(options), java, where).flatMap(List::stream).toList(),
        Map.of());
  }
}
