package dev.gpuward.host.shell;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Resources;
import dev.gpuward.base.Shell;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Question;
import dev.gpuward.host.UnknownReason;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/** Answers a batch of questions with one script, whose functions are in answers.sh. */
public final class ShellMachine {
  private static final UnknownReason NO_PROFILE =
      UnknownReason.unavailable("the variables of a login shell cannot be seen this way");

  /** What a profile does not change, so that a shell without one still tells the truth. */
  private static final Set<String> SET_BY_THE_SYSTEM =
      Set.of(
          "HOME",
          "SHELL",
          "PWD",
          "SUDO_USER",
          "SLURM_JOB_ID",
          "KUBERNETES_SERVICE_HOST",
          "WSL_DISTRO_NAME");

  private final Route route;

  public ShellMachine(Route route) {
    this.route = route;
  }

  /** A machine that cannot be reached is a {@link Failure}. */
  public List<Answer> answer(List<Question> questions) {
    // Banners and profiles print what they like, but never this.
    String mark = "gpuward-" + UUID.randomUUID();
    String calls =
        questions.stream()
            .map(question -> "ask " + Shell.line(call(question)) + "\n")
            .collect(joining());
    String printed =
        route.run(
            Bytes.of(
                "mark="
                    + mark
                    + "\n"
                    + Resources.text(ShellMachine.class, "answers.sh")
                    + "main() {\nbegin\n"
                    + calls
                    + "finish\n}\nmain </dev/null\n"),
            mark + " done");
    List<String> parts = List.of(printed.split("\n" + mark + " ", -1));
    if (parts.size() != 2 * questions.size() + 3) {
      throw new Failure("the answers of " + route + " could not be understood");
    }
    if (!parts.get(1).equals("Linux")) {
      throw new Failure(route + " does not run Linux");
    }
    return IntStream.range(0, questions.size())
        .mapToObj(
            i ->
                answer(
                    questions.get(i), ShellReply.parse(parts.get(2 * i + 2), parts.get(2 * i + 3))))
        .toList();
  }

  private Answer answer(Question question, ShellReply reply) {
    boolean isHidden =
        question.kind() == Question.Kind.MENTIONS
            || (question.kind() == Question.Kind.VARIABLE
                && !SET_BY_THE_SYSTEM.contains(question.subject()));
    return isHidden && !route.hasOwnEnvironment()
        ? Answer.unknown(NO_PROFILE)
        : reply.answer(question);
  }

  /** Each kind has a function of its name. */
  private static List<String> call(Question question) {
    var words = new ArrayList<>(List.of("ask_" + question.kind(), question.subject()));
    words.addAll(question.arguments());
    // No file can have a NUL in its name, and no shell can be given one.
    return words.stream().map(word -> word.replace('\0', '\ufffd')).toList();
  }
}
