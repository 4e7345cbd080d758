package dev.gpuward.host.shell;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Glob;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Node;
import dev.gpuward.host.Question;
import dev.gpuward.host.UnknownReason;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What one of the functions of answers.sh printed, and the answer that this amounts to. */
record ShellReply(String output, int status, String complaint) {
  /** What timeout exits with: GNU's own code, or the signal that busybox's sent. */
  private static final Set<Integer> TIMED_OUT = Set.of(124, 137, 143);

  private static final Set<Integer> NOT_RUN = Set.of(126, 127);

  /** These go on past a failure. */
  private static final Set<Question.Kind> WALKS =
      Set.of(Question.Kind.FIND, Question.Kind.DESCRIPTORS);

  private static final Pattern DESCRIPTOR = Pattern.compile(" (\\d+) -> (.*)");

  /** From "out" and the output, and from the status and the complaint. */
  static ShellReply parse(String output, String ending) {
    String[] parts = ending.split(" ", 2);
    return new ShellReply(
        output.substring("out\n".length()),
        Numbers.natural(parts[0]).orElse(1),
        parts[parts.length - 1].strip());
  }

  Answer answer(Question question) {
    if (TIMED_OUT.contains(status)) {
      return Answer.unknown(UnknownReason.timedOut(question.topic()));
    }
    if (question.kind() == Question.Kind.RUN && !NOT_RUN.contains(status)) {
      return Answer.ofAll(List.of(Integer.toString(status), output, complaint));
    }
    if (status == 0 && complaint.isEmpty()) {
      return success(question);
    }
    boolean sawSome = !output.isEmpty() && WALKS.contains(question.kind());
    return sawSome
        ? Answer.partial(success(question).values(), failure(question).why())
        : failure(question);
  }

  private Answer failure(Question question) {
    // A missing tool says "not found" or, through timeout, "No such file" with a status of its own.
    // Each function stops at its first failure, so that is the last line; a name may span the
    // others.
    List<String> reasons = complaint.lines().map(line -> line.replaceFirst(".*: ", "")).toList();
    boolean isWalk = WALKS.contains(question.kind());
    List<String> decisive =
        isWalk && !output.isEmpty() ? reasons : reasons.reversed().stream().limit(1).toList();
    if (!NOT_RUN.contains(status)
        && !reasons.isEmpty()
        && Set.of("No such file or directory", "Not a directory").containsAll(decisive)) {
      return Answer.ABSENT;
    }
    if (reasons.contains("Permission denied") || reasons.contains("Operation not permitted")) {
      return Answer.unknown(UnknownReason.refused(question.topic()));
    }
    return Answer.unknown(
        UnknownReason.unavailable(
            question.topic()
                + " could not be read: "
                + complaint.lines().findFirst().orElse("exit status " + status)));
  }

  private Answer success(Question question) {
    String line = output.endsWith("\n") ? output.substring(0, output.length() - 1) : output;
    List<String> lines = line.isEmpty() ? List.of() : Text.split(line, '\n');
    return switch (question.kind()) {
      case READ ->
          Bytes.of(output).length > Host.MAX_TEXT
              ? Answer.unknown(
                  UnknownReason.unavailable(question.topic() + " is too large to read"))
              : Answer.of(output);
      case STAT -> stat(question);
      case LINK, VARIABLE -> output.isEmpty() ? Answer.ABSENT : Answer.of(line);
      case REAL_PATH, ACCESS, DIRECT_IO -> Answer.of(line);
      case LIST, FIND ->
          Answer.ofAll(
              Text.split(output, '\0').stream()
                  .filter(path -> path.startsWith("./"))
                  .map(path -> path.substring(2))
                  .filter(path -> Glob.matches(question.argument(), HostPath.of(path).name()))
                  .sorted()
                  .toList());
      case RANGE -> Answer.of(HexFormat.of().formatHex(Bytes.of(output)));
      case DIGEST -> Answer.of(line.replaceFirst(" .*", ""));
      case DESCRIPTORS -> descriptors(lines, question.argument());
      case MENTIONS -> Answer.ofAll(lines.stream().filter(name -> name.matches("\\w+")).toList());
      case USER ->
          Answer.ofAll(
              lines.isEmpty()
                  ? lines
                  : Stream.concat(
                          lines.stream().limit(1),
                          lines.stream().skip(1).flatMap(ids -> Text.words(ids).stream()))
                      .toList());
      case SEARCH, SEARCH_GZIP, EXPORTS, KERNEL_LOG, ACL, RUN -> Answer.ofAll(lines);
    };
  }

  private Answer stat(Question question) {
    List<String> words = Text.words(output);
    return Optional.of(words)
        .filter(all -> all.size() == 3)
        .flatMap(all -> Numbers.hex(all.get(0)))
        .map(mode -> Node.ofUnix(mode.intValue(), 0, 0))
        .map(
            node ->
                Answer.ofAll(
                    List.of(node.type().toString(), node.octalMode(), words.get(1), words.get(2))))
        .orElseGet(() -> Answer.unknown(UnknownReason.garbled(question.topic())));
  }

  /** From ls -l of each /proc/PID/fd, under the folder's name. */
  private static Answer descriptors(List<String> lines, String targetGlob) {
    var found = new ArrayList<String>();
    String pid = "";
    for (String line : lines) {
      pid = line.matches("/proc/\\d+/fd:") ? line.replaceAll("\\D", "") : pid;
      Matcher link = DESCRIPTOR.matcher(line);
      if (!pid.isEmpty() && link.find() && Glob.matches(targetGlob, link.group(2))) {
        found.add(pid + "/" + link.group(1));
      }
    }
    return Answer.ofAll(found);
  }
}
