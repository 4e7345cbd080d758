package dev.gpuward.host.shell;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.host.Question.Kind.ACCESS;
import static dev.gpuward.host.Question.Kind.DIGEST;
import static dev.gpuward.host.Question.Kind.FIND;
import static dev.gpuward.host.Question.Kind.LINK;
import static dev.gpuward.host.Question.Kind.LIST;
import static dev.gpuward.host.Question.Kind.RANGE;
import static dev.gpuward.host.Question.Kind.READ;
import static dev.gpuward.host.Question.Kind.REAL_PATH;
import static dev.gpuward.host.Question.Kind.RUN;
import static dev.gpuward.host.Question.Kind.SEARCH;
import static dev.gpuward.host.Question.Kind.STAT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.doctor.Case;
import dev.gpuward.gpu.amd.Driver;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import dev.gpuward.host.Question;
import dev.gpuward.host.Transcript;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.machine.Machine;
import dev.gpuward.survey.Examination;
import dev.gpuward.survey.sample.FakeMachine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The script must answer as the live host does, in every shell. */
@Tag("programs")
class ShellMachineTest {
  @TempDir Path folder;

  private ShellMachine machine(String shell) throws Exception {
    Path tools = Files.createDirectory(folder.resolve("tools"));
    assertThat(Machines.exec("busybox", "--install", "-s", tools).exit()).isZero();
    Machines.script(
        folder.resolve("bin/docker"),
        "echo 'Welcome!'; printf 'no newline'; "
            + (shell.equals("busybox")
                ? "PATH=" + tools + " exec sh"
                : "PATH=/usr/bin:/bin exec " + shell));
    return new ShellMachine(
        Route.container("box", Map.of("PATH", folder.resolve("bin").toString())));
  }

  private static void assertSameAsLive(ShellMachine machine, List<Question> questions) {
    List<Answer> answers = machine.answer(questions);
    var live = new LiveHost(HostPath.ROOT, Map.of());
    for (int i = 0; i < questions.size(); i++) {
      assertThat(essence(answers.get(i)))
          .as(questions.get(i).toString())
          .isEqualTo(essence(live.ask(questions.get(i))));
    }
  }

  private static List<?> essence(Answer answer) {
    return List.of(
        answer.absent(), answer.why().isPresent(), answer.values().stream().sorted().toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"dash", "bash", "busybox"})
  void oddNamesAndContentsStayText(String shell) throws Exception {
    Path files = Files.createDirectory(folder.resolve("files"));
    Path odd =
        Files.write(
            files.resolve("it's $(touch run) `x` *\n\"é\""),
            new byte[] {-17, -69, -65, 'a', '1', 0, -1, '\r', '\n', 'a', '2', '\n', '\n'});
    Path program = Machines.script(files.resolve("sub/program"), "printf %s \"$1\"; exit 3");
    var questions = new ArrayList<>(List.of(Question.of(RUN, program, "a b; $(touch run)")));
    for (Path path :
        List.of(
            odd,
            files,
            files.resolve("missing"),
            odd.resolve("under"),
            Files.createFile(files.resolve(".empty")),
            Files.createSymbolicLink(files.resolve("link"), odd),
            Files.createSymbolicLink(files.resolve("dangling"), Path.of("nowhere")))) {
      Stream.of(READ, STAT, LINK, REAL_PATH, DIGEST, ACCESS)
          .forEach(kind -> questions.add(Question.of(kind, path)));
      questions.addAll(
          List.of(
              Question.of(LIST, path, "*"),
              Question.of(FIND, path, "pro*"),
              Question.of(RANGE, path, "3", "99"),
              Question.of(SEARCH, path, "", "^a1", "")));
    }

    assertSameAsLive(machine(shell), questions);
    assertThat(Path.of("run")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"dash", "busybox"})
  void everySearchMeansTheSameToGrep(String shell) throws Exception {
    var searches = new ArrayList<Question>();
    var fakes =
        new ArrayList<>(Case.all().stream().map(example -> example.faulty().get()).toList());
    fakes.add(
        healthy()
            .ollama()
            .file(
                "/etc/systemd/system/ollama.service.d/a.conf",
                "# x\r\nEnvironment=\"A=1\" \"HIP_VISIBLE_DEVICES=0\" \\\n ROCM_PATH=/a\r\nEnvironment="));
    for (FakeMachine fake : fakes) {
      var asked = new Transcript(fake.host());
      Examination.of(new Machine(asked));
      Path root = Machines.unpack(fake, Files.createTempDirectory(folder, "machine"));
      asked.exchanges().stream()
          .filter(
              exchange ->
                  exchange.question().kind() == SEARCH
                      && !exchange.answer().values().isEmpty()
                      && fake.host().os() == Os.LINUX)
          .map(Transcript.Exchange::question)
          .forEach(
              search ->
                  searches.add(
                      new Question(
                          SEARCH,
                          root.toString()
                              + fake.host().realPath(search.path()).ifKnown().orElseThrow(),
                          search.arguments())));
    }
    List<Answer> answers = machine(shell).answer(searches);
    var live = new LiveHost(HostPath.ROOT, Map.of());

    // grep may count a NUL as the end of a line, and no reader of a binary file uses the numbers.
    assertThat(answers.toString().replaceAll("\\d+:", ""))
        .hasSizeGreaterThan(5000)
        .isEqualTo(searches.stream().map(live::ask).toList().toString().replaceAll("\\d+:", ""));
  }

  @Test
  void aFileThatWasReadOnlyInPartIsNotSaidToHaveNoMatch() throws Exception {
    Path cut = Files.write(folder.resolve("cut.gz"), new byte[] {31, -117, 8, 0, 0, 0});
    Machines.script(folder.resolve("bin/tr"), "exit 124");
    Machines.script(
        folder.resolve("bin/docker"), "PATH=" + folder.resolve("bin") + ":/usr/bin:/bin exec sh");
    var machine =
        new ShellMachine(Route.container("box", Map.of("PATH", folder.resolve("bin").toString())));

    assertThat(machine.answer(List.of(Question.of(SEARCH, cut, "", "a", ""))))
        .singleElement()
        .matches(answer -> answer.why().isPresent());
  }

  @Test
  void theJournalKeepsItsTimesAndNotTheHostsName() throws Exception {
    Path bin = folder.resolve("bin");
    Machines.script(bin.resolve("dmesg"), "exit 1");
    Machines.script(
        bin.resolve("journalctl"),
        "case $* in *short-monotonic) printf '[   12.500000] n1 kernel: ' ;; esac; echo 'amdgpu: up'");
    Machines.script(bin.resolve("docker"), "PATH=" + bin + ":/usr/bin:/bin exec sh");
    Map<String, String> path = Map.of("PATH", bin.toString());
    Function<Host, List<String>> log = host -> new Driver(host).log().seen();

    assertThat(log.apply(new LiveHost(HostPath.ROOT, path)))
        .containsExactly("[   12.500000] amdgpu: up");
    assertThat(
            new BatchedSource(new ShellMachine(Route.container("box", path))::answer, _ -> {})
                .read(log))
        .containsExactly("[   12.500000] amdgpu: up");
  }
}
