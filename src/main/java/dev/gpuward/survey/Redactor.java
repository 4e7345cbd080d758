package dev.gpuward.survey;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Numbers;
import dev.gpuward.base.Order;
import dev.gpuward.base.Text;
import dev.gpuward.binary.LoaderCache;
import dev.gpuward.host.Answer;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import dev.gpuward.host.Question;
import dev.gpuward.host.Transcript;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.host.capture.Recording;
import dev.gpuward.machine.Focus;
import dev.gpuward.machine.RunningProcess;
import dev.gpuward.machine.Trial;
import dev.gpuward.machine.run.RunFile;
import dev.gpuward.software.Symptom;
import dev.gpuward.system.Accounts;
import dev.gpuward.system.Assignment;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Takes out of a transcript what is not the public's business. It works field by field, since a
 * search and replace would wreck the capture of a person called "ubuntu" or "dev".
 */
final class Redactor {
  private static final Set<String> ONLY_PRESENCE_MATTERS =
      Set.of("KUBERNETES_SERVICE_HOST", "SLURM_JOB_ID");
  private static final Pattern SERIAL = Pattern.compile("(?m)^(unique_id|hive_id) (\\d+)");
  private static final Pattern ACCOUNT_SETTING =
      Pattern.compile("(\\d+:\\s*(User|Group|SupplementaryGroups)\\s*=)(.*)", Pattern.DOTALL);

  /** People name their programs after their projects, and a program may give itself any name. */
  private static final Pattern PROCESS_NAME =
      Pattern.compile(
          "(?i)(\\b(?:process|thread|comm|task):? )(?:(?!process |thread ).){1,64}?( \\(?pid\\b)");

  private final Transcript transcript;
  private final Accounts accounts;
  private final Pseudonyms names;
  private final BinaryRedaction binaries;

  Redactor(Transcript transcript) {
    this.transcript = transcript;
    this.accounts = new Accounts(transcript);
    this.names = new Pseudonyms(transcript);
    this.binaries = new BinaryRedaction(transcript, names);
    // A variable may name a card by the start of the UUID that nvidia-smi gives in full.
    transcript.exchanges().stream()
        .filter(exchange -> exchange.question().kind() == Question.Kind.RUN)
        .flatMap(exchange -> exchange.answer().values().stream())
        .forEach(names::learnUuids);
  }

  Focus apply(Focus focus) {
    Optional<String> run = runFile(focus);
    if (run.isPresent()) {
      return Focus.ofRun(
          RunFile.read(run.get()), Recording.of(transcript.os(), exchanges()).host());
    }
    return new Focus(
        focus.folder().map(names::path),
        focus.python().map(names::path),
        focus.gpu().map(names::uuids),
        focus.program().map(names::path),
        focus
            .process()
            .map(
                process ->
                    new RunningProcess(
                        process.pid(),
                        names.text(process.name()),
                        process.libraries().map(names::text),
                        process.devices(),
                        process.memory())),
        focus
            .trial()
            .map(
                trial ->
                    new Trial(
                        trial.attempts().stream()
                            .map(attempt -> attempt.redacted(names::text))
                            .toList())),
        focus.expectations(),
        new Symptom(names.text(focus.symptom().toString())),
        Optional.empty());
  }

  /** What was seen of a watched command, without the output that no check took anything from. */
  Optional<String> runFile(Focus focus) {
    return focus
        .run()
        .map(
            run ->
                RunFile.write(
                    run.watched().withSymptom(focus.symptom().recognisedParts()),
                    text ->
                        text.matches("/[^ ]*")
                            ? names.path(HostPath.of(text)).toString()
                            : names.uuids(names.text(text))));
  }

  List<Transcript.Exchange> exchanges() {
    // Files come first: they hold the serial numbers that variables refer to.
    return transcript.exchanges().stream()
        .sorted(Order.by(exchange -> exchange.question().kind()))
        .map(this::apply)
        .toList();
  }

  private Transcript.Exchange apply(Transcript.Exchange exchange) {
    Question question = exchange.question();
    Answer answer = exchange.answer();
    String subject =
        question.subject().startsWith("/")
            ? names.path(question.path()).toString()
            : question.subject();
    Optional<UnknownReason> cause =
        answer.why().map(why -> new UnknownReason(why.kind(), names.text(why.reason())));
    return new Transcript.Exchange(
        new Question(question.kind(), subject, question.arguments()),
        new Answer(
            answer.absent(),
            answer.values().isEmpty() ? List.of() : values(question, answer.values()),
            cause));
  }

  private List<String> values(Question question, List<String> values) {
    String first = values.getFirst();
    return switch (question.kind()) {
      case READ ->
          List.of(file(question.path(), StorageRedaction.file(question.path(), first, names)));
      case LINK -> List.of(names.text(first));
      case REAL_PATH -> List.of(names.path(HostPath.of(first)).toString());
      case LIST, FIND -> values.stream().map(name -> within(question.path(), name)).toList();
      case SEARCH, SEARCH_GZIP ->
          values.stream()
              .map(value -> match(Assignment.forCapture(question.search(), value)))
              .toList();
      case VARIABLE -> List.of(variable(question.subject(), first));
      case USER -> Stream.concat(Stream.of(names.account(first)), values.stream().skip(1)).toList();
      case RUN ->
          List.of(first, output(question.topic(), values.get(1)), output("", values.get(2)));
      case KERNEL_LOG ->
          values.stream()
              .filter(line -> !line.matches("(?is).*(serial|unique.?id|uuid).*"))
              .map(
                  line ->
                      names.uuids(
                          names.text(
                              PROCESS_NAME
                                  .matcher(line)
                                  .replaceAll("$1program$2")
                                  .replaceAll("(pid=\\S+ name=)[^,]*", "$1program"))))
              .toList();
      case RANGE -> List.of(binaries.range(question.path(), first));
      case STAT, DIRECT_IO, EXPORTS, DIGEST, ACCESS, ACL, DESCRIPTORS, MENTIONS -> values;
    };
  }

  private String within(HostPath folder, String relative) {
    List<String> all = names.path(folder.resolve(relative)).names();
    return String.join("/", all.subList(folder.names().size(), all.size()));
  }

  /** Passwords and full names go; the numbers stay. */
  private String file(HostPath path, String text) {
    if (path.equals(Accounts.PASSWD)) {
      return accounts.all().seen().stream()
          .map(
              account ->
                  String.join(
                          ":",
                          names.account(account.name()),
                          "x",
                          Long.toString(account.uid()),
                          Long.toString(account.gid()),
                          "",
                          pathList(account.home(), ':'),
                          pathList(account.shell(), ':'))
                      + "\n")
          .collect(joining());
    }
    if (path.equals(Accounts.GROUP)) {
      return accounts.groups().seen().stream()
          .map(
              group ->
                  names.group(group.name())
                      + ":x:"
                      + group.gid()
                      + ":"
                      + group.members().stream().map(names::account).collect(joining(","))
                      + "\n")
          .collect(joining());
    }
    if (path.name().equals("comm")) {
      return names.text(text);
    }
    return SERIAL
        .matcher(text)
        .replaceAll(
            field ->
                field.group(1) + " " + names.serial(Numbers.decimal(field.group(2)).orElse(0L)));
  }

  private String match(String match) {
    Matcher setting = ACCOUNT_SETTING.matcher(match);
    if (!setting.matches()) {
      return names.uuids(names.text(match));
    }
    UnaryOperator<String> rename = setting.group(2).equals("User") ? names::account : names::group;
    return setting.group(1)
        + Text.words(setting.group(3)).stream()
            .map(Text::unquote)
            .map(
                name ->
                    names.ofOtherPerson(name, accounts).equals(name)
                        ? rename.apply(name)
                        : names.account(name))
            .collect(joining(" "));
  }

  private String variable(String name, String value) {
    if (ONLY_PRESENCE_MATTERS.contains(name)) {
      return "set";
    }
    if (name.equals("SUDO_USER")) {
      return names.account(value);
    }
    return name.endsWith("_VISIBLE_DEVICES")
        ? names.uuids(value)
        : pathList(value, transcript.os() == Os.WINDOWS ? ';' : ':');
  }

  private String pathList(String list, char separator) {
    return Text.split(list, separator).stream()
        .map(
            entry ->
                HostPath.parse(entry)
                    .map(path -> names.path(path).toString())
                    .orElseGet(() -> names.text(entry)))
        .collect(joining(String.valueOf(separator)));
  }

  private String output(String program, String printed) {
    Stream<String> lines =
        printed.lines().filter(line -> !line.contains("Uuid:") && !line.contains(" member of "));
    String kept =
        (program.equals("ldconfig")
                ? lines.filter(line -> binaries.keeps(HostPath.of(LoaderCache.pathInLine(line))))
                : lines)
            .map(line -> line + "\n")
            .collect(joining());
    // What follows a device's ids is its instance, which may be a serial number.
    return program.equals("powershell.exe")
        ? kept.replaceAll("(\"PNPDeviceID\":\\s*\"\\w*\\\\\\\\.*?)(\\\\\\\\[^\"]*)?\"", "$1\"")
        : names.uuids(names.text(kept));
  }
}
