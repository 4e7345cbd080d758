package dev.gpuward.binary;

import dev.gpuward.base.Sizes;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Host;
import dev.gpuward.host.Os;
import dev.gpuward.host.Question;
import dev.gpuward.host.UnknownReason;
import java.util.HashSet;
import java.util.Set;

/** Each file has a budget, but a folder may hold many: this bounds the ranges of all together. */
public final class ReadBudgetHost implements Host {
  static final long RATION = 96 * Sizes.MIB;

  private final Host host;
  private final Set<String> asked = new HashSet<>();
  private long spent;

  public ReadBudgetHost(Host host) {
    this.host = host;
  }

  @Override
  public Os os() {
    return host.os();
  }

  @Override
  public Answer ask(Question question) {
    if (question.kind() != Question.Kind.RANGE || asked.contains(question.key())) {
      return host.ask(question);
    }
    if (spent > RATION) {
      return Answer.unknown(
          UnknownReason.unavailable(
              question.topic()
                  + " was not read, as "
                  + Sizes.format(RATION)
                  + " of tables were read before it"));
    }
    asked.add(question.key());
    Answer answer = host.ask(question);
    // Two hex digits to a byte.
    answer.values().forEach(digits -> spent += digits.length() / 2);
    return answer;
  }
}
