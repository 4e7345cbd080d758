package dev.gpuward.fleet;

import dev.gpuward.host.Answer;
import dev.gpuward.host.Host;
import dev.gpuward.host.Os;
import dev.gpuward.host.Question;
import dev.gpuward.host.UnknownReason;

/** A host on which rocminfo is not run: it wakes every card, and a monitor asks all day. */
public record NoRocminfoHost(Host host) implements Host {
  @Override
  public Os os() {
    return host.os();
  }

  @Override
  public Answer ask(Question question) {
    return question.kind() == Question.Kind.RUN && question.path().name().equals("rocminfo")
        ? Answer.unknown(UnknownReason.unavailable("fleet commands do not run rocminfo"))
        : host.ask(question);
  }
}
