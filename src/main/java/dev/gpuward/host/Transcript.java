package dev.gpuward.host;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Remembers a host's answers, so that each question is put once and one report sees one machine.
 */
public final class Transcript implements Host {
  public record Exchange(Question question, Answer answer) {}

  private final Host host;
  private final Map<String, Exchange> exchanges = new ConcurrentHashMap<>();

  public Transcript(Host host) {
    this.host = host;
  }

  @Override
  public Os os() {
    return host.os();
  }

  @Override
  public Answer ask(Question question) {
    Exchange earlier = exchanges.get(question.key());
    return earlier != null ? earlier.answer() : settle(question, host.ask(question));
  }

  /** Gives a question its answer, unless it has one, and returns the one that stands. */
  public Answer settle(Question question, Answer answer) {
    Exchange earlier = exchanges.putIfAbsent(question.key(), new Exchange(question, answer));
    return earlier != null ? earlier.answer() : answer;
  }

  /** In a fixed order. */
  public List<Exchange> exchanges() {
    return List.copyOf(new TreeMap<>(exchanges).values());
  }
}
