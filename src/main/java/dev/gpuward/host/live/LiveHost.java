package dev.gpuward.host.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.Failure;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import dev.gpuward.host.Programs;
import dev.gpuward.host.Question;
import dev.gpuward.host.Search;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.host.User;
import dev.gpuward.host.Variables;
import dev.gpuward.os.Child;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** The machine that this process runs on. A read can block: use it through {@link LiveSource}. */
public final class LiveHost implements Host {
  private static final Duration PROGRAM_DEADLINE = Duration.ofSeconds(10);

  private final HostPath root;
  private final LiveFiles files;
  private final Map<String, String> environment;
  private final Duration programDeadline;

  public LiveHost(HostPath root, Map<String, String> environment) {
    this(root, environment, PROGRAM_DEADLINE);
  }

  LiveHost(HostPath root, Map<String, String> environment, Duration programDeadline) {
    this.root = root;
    this.files = new LiveFiles(root);
    this.environment = environment;
    this.programDeadline = programDeadline;
  }

  @Override
  public Os os() {
    return LocalPaths.OS;
  }

  @Override
  public Answer ask(Question question) {
    return switch (question.kind()) {
      case VARIABLE -> lookUp(question.subject());
      case MENTIONS -> Answer.ofAll(Variables.mentioning(question.argument(), environment));
      case USER -> currentUser();
      case RUN ->
          root.isRoot() ? execute(question.path(), question.arguments()) : notUnderRoot(question);
      case KERNEL_LOG ->
          root.isRoot() ? searchKernelLog(question.search()) : notUnderRoot(question);
      case DIRECT_IO ->
          root.isRoot()
              ? new LiveProbes(environment).directIo(question.path())
              : notUnderRoot(question);
      case EXPORTS ->
          root.isRoot()
              ? new LiveProbes(environment)
                  .exports(question.path(), question.arguments(), programDeadline)
              : notUnderRoot(question);
      default -> files.ask(question);
    };
  }

  private static Answer notUnderRoot(Question question) {
    return Answer.unknown(
        UnknownReason.unavailable(question.topic() + " is out of reach under --root"));
  }

  private Answer lookUp(String name) {
    // PWD is correct only if a shell started this process, so the real folder is given in its
    // place.
    if (name.equals("PWD")) {
      return Answer.of(LocalPaths.toHost(Path.of("")));
    }
    return Variables.lookUp(os(), name, environment);
  }

  private static Answer currentUser() {
    String name = System.getProperty("user.name");
    return new LiveHost(HostPath.ROOT, Map.of())
        .text(HostPath.of("/proc/self/status"))
        .ifKnown()
        .flatMap(status -> User.ofStatus(status, uid -> name.equals("?") ? uid : name))
        .map(user -> Answer.ofAll(user.encode()))
        .orElseGet(
            () -> Answer.unknown(UnknownReason.unavailable("/proc/self/status could not be read")));
  }

  private Answer execute(HostPath program, List<String> arguments) {
    var command = new ArrayList<>(List.of(LocalPaths.toLocal(program).toString()));
    command.addAll(arguments);

    try {
      Child.Output output =
          Child.run(Child.program(command, environment), new byte[0], programDeadline);
      return Answer.ofAll(
          List.of(Integer.toString(output.exit()), output.stdout(), output.stderr()));
    } catch (TimeoutException _) {
      return Answer.unknown(UnknownReason.timedOut(program.name()));
    } catch (IOException e) {
      return Answer.unknown(
          UnknownReason.unavailable(program.name() + " could not be run: " + Failure.reason(e)));
    }
  }

  /** Where dmesg is for root alone, the journal is often open to administrators. */
  private Answer searchKernelLog(Search search) {
    Fact<String> log = printed("dmesg").or(this::journal);
    try {
      return Answer.ofAll(search.scan(log.require().getBytes(UTF_8)));
    } catch (IOException e) {
      return LiveFiles.failed("the kernel log", e);
    } catch (Undecided e) {
      return Answer.unknown(
          log.isAbsent()
              ? UnknownReason.unavailable("the kernel log needs dmesg or journalctl")
              : e.why());
    }
  }

  /** In dmesg's form: with each line's time, and without the host's name. */
  private Fact<String> journal() {
    return printed("journalctl", "--dmesg", "--quiet", "--no-pager", "--output=short-monotonic")
        .map(text -> text.replaceAll("(?m)^(\\[[ 0-9.]*] )\\S* kernel: ", "$1"));
  }

  private Fact<String> printed(String name, String... arguments) {
    return Programs.find(this, name, "/usr/bin", "/bin")
        .flatMap(program -> run(program, arguments))
        .flatMap(
            output ->
                output.exit() == 0 && !output.stdout().isBlank()
                    ? Fact.known(output.stdout(), name)
                    : Fact.unknown(
                        output.exit() == 0 && name.equals("dmesg")
                            ? UnknownReason.unavailable("the kernel log is empty")
                            : new UnknownReason(
                                UnknownReason.Kind.REFUSED, "the kernel log needs root"),
                        name));
  }
}
