package dev.gpuward.lease.journal;

import static java.util.stream.Collectors.toSet;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.lease.core.CardUsage;
import dev.gpuward.lease.core.Client;
import dev.gpuward.lease.core.EngineReport;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.Members;
import dev.gpuward.lease.core.Memory;
import dev.gpuward.lease.core.Park;
import dev.gpuward.lease.core.Phase;
import dev.gpuward.lease.core.Request;
import dev.gpuward.lease.core.Stage;
import dev.gpuward.lease.core.StopProgress;
import dev.gpuward.lease.core.Turn;
import dev.gpuward.lease.wire.TermsJson;
import dev.gpuward.os.Signal;
import dev.gpuward.system.ProcessId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A lease as the journal holds it. A process is [pid, start], and memory is [vram, gtt]. */
public final class LeaseJson {
  private LeaseJson() {}

  public static JsonObject write(Lease lease) {
    Request request = lease.request();
    Client client = lease.client();
    Members members = lease.members();
    return TermsJson.write(lease.terms(), new JsonObject().put("id", lease.id()))
        .put("candidates", request.candidates())
        .put("count", request.count())
        .put(
            "client",
            new JsonObject()
                .put("process", write(client.process()))
                .put("uid", client.uid())
                .put("group", client.group())
                .put("bystanders", client.unrelatedPids())
                .put("asked_at", client.askedAt())
                .put("lost", client.link() == Client.Link.LOST))
        .put("state", lease.stage())
        .put("since", lease.phase().since())
        .put(
            "shares",
            lease.durable().shares().entrySet().stream()
                .map(share -> write(share.getKey(), share.getValue()))
                .toList())
        .put("main", members.main().map(LeaseJson::write))
        .put("members", write(members.alive()))
        .put("presumed", write(members.presumed()))
        .put("turn", write(lease.turn()))
        .put(
            "parking",
            new JsonObject()
                .put("cost", lease.park().cost())
                .put("ram_before", lease.park().ramBefore())
                .put("replied", lease.park().hasReplied()))
        .put("stopping", lease.stopping().map(LeaseJson::write));
  }

  public static Lease read(JsonValue json) {
    var shares = new LinkedHashMap<PciAddress, CardUsage>();
    json.items("shares").forEach(share -> shares.put(address(share.get("pci")), share(share)));
    var lease =
        new Lease(
            json.get("id").asLong(),
            new Request(
                TermsJson.read(json),
                json.items("candidates").stream().map(LeaseJson::address).toList(),
                small(json.get("count"), 1)),
            client(json.get("client")),
            new Phase(json.get("state").oneOf(Stage.values()), json.get("since").asLong(), 0),
            shares,
            new Members(
                json.find("main").map(LeaseJson::process),
                processes(json.items("members")),
                processes(json.items("presumed"))),
            turn(json.get("turn")),
            park(json.get("parking")),
            json.find("stopping").map(LeaseJson::stopping),
            Optional.empty());
    if (lease.is(Stage.WAITING) != shares.isEmpty()
        || (lease.stage().hasEnded() && lease.stopping().isEmpty())) {
      throw json.invalid("does not fit its state");
    }
    return lease;
  }

  private static JsonObject write(Turn turn) {
    return new JsonObject()
        .put("granted_at", turn.grantedAt())
        .put("safe_until", turn.safeUntil())
        .put("mood", turn.activity())
        .put("mood_since", turn.activitySince())
        .put(
            "limits",
            new TreeMap<>(turn.limits())
                .entrySet().stream()
                    .map(limit -> List.of(limit.getKey(), limit.getValue()))
                    .toList())
        .put("must_stop", turn.mustStop());
  }

  private static Turn turn(JsonValue json) {
    var limits = new HashMap<Long, Long>();
    json.items("limits")
        .forEach(
            limit -> limits.put(pair(limit).getFirst().asLong(), pair(limit).getLast().asLong()));
    return new Turn(
        json.get("granted_at").asLong(),
        json.get("safe_until").asLong(),
        json.get("mood").oneOf(EngineReport.values()),
        json.get("mood_since").asLong(),
        limits,
        json.isSet("must_stop"));
  }

  private static Park park(JsonValue json) {
    return new Park(
        json.find("cost").map(JsonValue::asLong),
        json.find("ram_before").map(JsonValue::asLong),
        json.isSet("replied"),
        Optional.empty());
  }

  private static Client client(JsonValue json) {
    return new Client(
        process(json.get("process")),
        json.get("uid").asLong(),
        small(json.get("group"), 0),
        json.items("bystanders").stream().map(pid -> small(pid, 1)).collect(toSet()),
        json.get("asked_at").asLong(),
        json.isSet("lost") ? Client.Link.LOST : Client.Link.AWAITED);
  }

  private static JsonObject write(PciAddress card, CardUsage share) {
    return new JsonObject()
        .put("pci", card)
        .put("baseline", share.baseline().map(LeaseJson::write))
        .put("floor", share.floor().map(LeaseJson::write))
        .put("charged", write(share.measured()))
        .put("peak", write(share.peak()))
        .put("was_unobserved", share.wasUnobserved())
        .put("visible_as", share.visibleAs())
        .put("contest", share.contest());
  }

  private static CardUsage share(JsonValue json) {
    return new CardUsage(
        json.find("baseline").map(LeaseJson::memory),
        json.find("floor").map(LeaseJson::memory),
        memory(json.get("charged")),
        memory(json.get("peak")),
        json.isSet("was_unobserved"),
        json.find("visible_as").map(JsonValue::text),
        json.find("contest").map(JsonValue::text));
  }

  private static JsonObject write(StopProgress stopping) {
    return new JsonObject()
        .put("owed", stopping.pendingSignal())
        .put("kill_at", stopping.killAt())
        .put("signalled", write(stopping.signalled()))
        .put("reclaimed", stopping.reclaimed());
  }

  /** A kill is recorded before it is sent, so a new daemon sends it again. */
  private static StopProgress stopping(JsonValue json) {
    return new StopProgress(
        json.find("owed").map(signal -> signal.oneOf(Signal.values())),
        json.get("kill_at").asLong(),
        false,
        processes(json.items("signalled")),
        json.isSet("reclaimed"));
  }

  private static List<List<Long>> write(Set<ProcessId> processes) {
    return processes.stream().sorted().map(LeaseJson::write).toList();
  }

  private static Set<ProcessId> processes(List<JsonValue> items) {
    return items.stream().map(LeaseJson::process).collect(toSet());
  }

  private static List<Long> write(ProcessId process) {
    return List.of((long) process.pid(), process.start());
  }

  private static ProcessId process(JsonValue json) {
    return new ProcessId(small(pair(json).getFirst(), 0), pair(json).getLast().asLong());
  }

  private static List<Long> write(Memory memory) {
    return List.of(memory.vram(), memory.gtt());
  }

  private static Memory memory(JsonValue json) {
    return new Memory(pair(json).getFirst().asLong(), pair(json).getLast().asLong());
  }

  private static List<JsonValue> pair(JsonValue json) {
    if (json.items().size() != 2) {
      throw json.invalid("must be a pair");
    }
    return json.items();
  }

  private static int small(JsonValue json, int least) {
    return (int) json.asLong(least, Integer.MAX_VALUE);
  }

  private static PciAddress address(JsonValue json) {
    return PciAddress.parse(json.text()).orElseThrow(() -> json.invalid("must be a PCI address"));
  }
}
