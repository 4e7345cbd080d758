package dev.gpuward.host.capture;

import dev.gpuward.base.Bytes;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import dev.gpuward.host.Question;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.host.Variables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Answers from a capture as the machine itself would. What the capture does not say is unknown. */
final class CaptureHost implements Host {
  private final Capture capture;
  private final CapturedFiles files;
  private final Map<String, Answer> answers = new HashMap<>();

  CaptureHost(Capture capture) {
    this.capture = capture;
    this.files = new CapturedFiles(capture);
    capture.answers.forEach(exchange -> answers.put(exchange.question().key(), exchange.answer()));
  }

  @Override
  public Os os() {
    return capture.os;
  }

  @Override
  public Answer ask(Question question) {
    Answer answer = asStored(question);
    boolean isMissing =
        answer.why().filter(why -> why.kind() == UnknownReason.Kind.NOT_CAPTURED).isPresent();
    // An answer that was recorded as unknown stays unknown.
    if (isMissing && capture.recorded && !answers.containsKey(question.key())) {
      return FirstReleaseCaptures.answer(question, this::asStored).orElse(answer);
    }
    return answer;
  }

  private Answer asStored(Question question) {
    return Optional.ofNullable(answers.get(question.key()))
        .or(() -> workOut(question))
        .orElseGet(
            () ->
                Answer.unknown(
                    UnknownReason.notCaptured(
                        question.kind() == Question.Kind.RUN
                            ? "the output of " + question.topic()
                            : question.topic())));
  }

  private Optional<Answer> workOut(Question question) {
    return switch (question.kind()) {
      case VARIABLE ->
          capture
              .environment
              .map(all -> Variables.lookUp(os(), question.subject(), all))
              .filter(answer -> answer.isKnown() || !capture.recorded);
      case MENTIONS ->
          capture.recorded
              ? Optional.empty()
              : capture.environment.map(
                  all -> Answer.ofAll(Variables.mentioning(question.argument(), all)));
      case USER -> capture.user.map(user -> Answer.ofAll(user.encode()));
      case RUN ->
          capture.commands.stream()
              .filter(command -> isSame(command.argv(), question))
              .findFirst()
              .map(Capture.Command::output)
              .map(
                  output ->
                      Answer.ofAll(
                          List.of(
                              Integer.toString(output.exit()), output.stdout(), output.stderr())));
      case KERNEL_LOG ->
          capture.kernelLog.map(log -> CapturedFiles.search(question, Bytes.of(log)));
      case DIRECT_IO ->
          Optional.of(
              Optional.ofNullable(capture.directIo.get(question.path()))
                  .map(Answer::of)
                  .orElseGet(
                      () ->
                          Answer.unknown(
                              UnknownReason.notCaptured(
                                  "an O_DIRECT open at " + question.path()))));
      case EXPORTS -> Optional.ofNullable(capture.exports.get(question.path())).map(Answer::ofAll);
      case LINK, REAL_PATH ->
          capture.recorded ? Optional.empty() : Optional.of(files.ask(question));
      default -> Optional.of(files.ask(question));
    };
  }

  private static boolean isSame(List<String> argv, Question question) {
    String name = HostPath.of(argv.getFirst().replace('\\', '/')).name();
    return (question.path().name().equals(name) || question.path().name().equals(name + ".exe"))
        && argv.subList(1, argv.size()).equals(question.arguments());
  }
}
