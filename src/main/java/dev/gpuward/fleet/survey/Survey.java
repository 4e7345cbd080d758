package dev.gpuward.fleet.survey;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Order;
import dev.gpuward.fleet.FleetPolicy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Stream;

/** What was found on many machines, in the order in which they were named. */
public record Survey(List<Row> rows) {
  /** The machines that share a finding, a check that could not be made, or a value. */
  public record Group(String label, List<String> machines) {}

  /** A trait with more than one value, the commonest first. */
  public record Difference(String trait, List<Group> values) {}

  /** {@code progress} runs as each is done, on the calling thread. */
  public static Survey take(
      List<SurveyedHost> members, FleetPolicy policy, int atOnce, Runnable progress) {
    ExecutorService threads =
        Executors.newFixedThreadPool(atOnce, Thread.ofPlatform().daemon().factory());
    try {
      var finished = new ExecutorCompletionService<Row>(threads);
      List<Future<Row>> rows =
          members.stream().map(member -> finished.submit(() -> Row.of(member, policy))).toList();
      for (int done = 1; done <= rows.size(); done++) {
        finished.take().get();
        progress.run();
      }
      return new Survey(rows.stream().map(Future::resultNow).toList());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("interrupted", e);
    } catch (ExecutionException e) {
      throw new IllegalStateException(e.getCause());
    } finally {
      threads.shutdownNow();
    }
  }

  /** {@code word} is as {@link Row#word} gives it. */
  public List<Row> thatAre(String word) {
    return rows.stream().filter(row -> row.word().equals(word)).toList();
  }

  public List<Group> byFinding() {
    return groups(Row::findings);
  }

  /** For the machines that have no other cause for doubt. */
  public List<Group> byUnchecked() {
    return groups(row -> row.word().equals("unknown") ? List.of() : row.unchecked());
  }

  public List<Difference> differences() {
    return rows.stream()
        .flatMap(row -> row.traits().keySet().stream())
        .distinct()
        .map(
            trait ->
                new Difference(
                    trait, groups(row -> Stream.ofNullable(row.traits().get(trait)).toList())))
        .filter(difference -> difference.values().size() > 1)
        .toList();
  }

  /** The largest first. */
  private List<Group> groups(Function<Row, List<String>> labels) {
    var machines = new LinkedHashMap<String, List<String>>();
    for (Row row : rows) {
      for (String label : labels.apply(row)) {
        machines.computeIfAbsent(label, _ -> new ArrayList<>()).add(row.name());
      }
    }
    return machines.entrySet().stream()
        .map(entry -> new Group(entry.getKey(), entry.getValue()))
        .sorted(Order.by(group -> -group.machines().size()))
        .toList();
  }
}
