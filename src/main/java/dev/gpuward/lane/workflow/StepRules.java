package dev.gpuward.lane.workflow;

import dev.gpuward.base.Text;
import dev.gpuward.host.Glob;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A lane's steps run tests, let a failure fail the job, and write to the one folder that is
 * uploaded.
 */
record StepRules(Workflow workflow, Lane lane) {
  /** Commands that prepare or describe a machine, and so are not the tests. */
  private static final Pattern NO_TEST =
      Pattern.compile(
          "(sudo )?(\\w+=\\S*|(echo|printf|true|:|exit|test|\\[|set|export|source|\\.|cd|mkdir|rm|ls|cat|env|sleep|git|apt(-get)?|dnf"
              + "|(rocm|amd|nvidia)-smi|rocminfo|(python[\\d.]* -m |uv )?pip3? install|python[\\d.]* -m venv|uv sync|(npm|pnpm|yarn) (ci|install)"
              + "|\\S*gpuward\\S* (lane|doctor|gpus))( .*)?)");

  private static final Predicate<String> NAMES_TESTS =
      Pattern.compile("(?i)(?<!la)test|junit").asPredicate();

  private static final Pattern KEEPS_FAILURE =
      Pattern.compile("(then |else )?(false|exit( [^0].*)?|\\w+=\\$\\?)");

  List<Violation> check() {
    var violations = new ArrayList<Violation>();
    Stream.of("platform", "preflight", "report")
        .forEach(
            action ->
                lane.call(action)
                    .flatMap(call -> ignoredFailure(action, call))
                    .ifPresent(violations::add));
    lane.judges().forEach(call -> ignoredFailure("judge", call).ifPresent(violations::add));
    if (lane.judges().stream().anyMatch(call -> call.has("--platform"))) {
      missingTests().ifPresent(violations::add);
      lane.call("platform").flatMap(this::strayFolder).ifPresent(violations::add);
    }
    return violations;
  }

  private Optional<Violation> ignoredFailure(String action, LaneInvocation call) {
    return howIgnored(call)
        .map(
            how ->
                call.step()
                    .violation(
                        "exit-code",
                        "a failure of `lane "
                            + action
                            + "` would not fail "
                            + lane.name()
                            + ", because "
                            + how
                            + (action.equals("report")
                                ? ""
                                : ". To make a lane advisory, give its job `continue-on-error: true`")));
  }

  private Optional<String> howIgnored(LaneInvocation call) {
    List<ShellCommand> commands = ShellCommand.in(call.step());
    List<String> before =
        commands.subList(0, call.position()).stream().map(ShellCommand::toString).toList();
    List<ShellCommand> after = commands.subList(call.position() + 1, commands.size());
    String end = commands.get(call.position()).end();
    boolean failsLater =
        after.stream().anyMatch(command -> KEEPS_FAILURE.matcher(command.toString()).matches());
    String shell = setting(call.step(), "shell");
    boolean isPowerShell = shell.matches("pwsh|powershell") || lane.labels().contains("windows");
    // GitHub adds pipefail only where the shell is named as bash. PowerShell keeps a program's exit
    // code through a pipe.
    boolean pipesKeepFailure =
        isPowerShell
            || shell.matches("bash|.*pipefail.*")
            || before.stream().anyMatch(command -> command.matches("set -.*pipefail.*"));
    if (isLiterally(call.step().get("continue-on-error"), "true")) {
      return Optional.of("its step has continue-on-error");
    }
    if (isLiterally(call.step().get("if"), "false")) {
      return Optional.of("its step never runs");
    }
    if (end.equals("&") || (end.equals("|") && !pipesKeepFailure)) {
      return Optional.of(
          end.equals("&")
              ? "it runs in the background"
              : "it is piped, and the step lacks `shell: bash`");
    }
    if (failsLater) {
      return Optional.empty();
    }
    String firstWord = commands.get(call.position()).words().getFirst();
    if (List.of("!", "if", "elif").contains(firstWord)) {
      return Optional.of("`" + firstWord + "` comes before it");
    }
    List<String> ends = commands.stream().skip(call.position()).map(ShellCommand::end).toList();
    List<String> chain = ends.stream().takeWhile(List.of("|", "&&")::contains).toList();
    if (ends.indexOf("||") == chain.size()) {
      return Optional.of("`||` follows it");
    }
    // A failure before `&&` does not end a shell script, so the commands after it give the status.
    if (chain.contains("&&")
        && !isPowerShell
        && commands.stream()
            .skip(call.position() + chain.size() + 1L)
            .anyMatch(command -> !command.toString().matches("fi|done|[})]"))) {
      return Optional.of("`&&` follows it, and the script then goes on");
    }
    return !after.isEmpty() && before.contains("set +e")
        ? Optional.of("`set +e` comes before it")
        : Optional.empty();
  }

  private static boolean isLiterally(Yaml value, String truth) {
    return value.text().replaceAll("[\\s${}]", "").equalsIgnoreCase(truth);
  }

  /**
   * A build may be all that is left. That shows if a sibling does all the same, and runs tests too.
   */
  private Optional<Violation> missingTests() {
    List<String> own = work();
    boolean lacksSiblingsTests =
        own.stream().noneMatch(NAMES_TESTS)
            && workflow.lanes().stream()
                .filter(other -> !other.judges().isEmpty())
                .map(other -> new StepRules(workflow, other).work())
                .anyMatch(
                    theirs -> theirs.containsAll(own) && theirs.stream().anyMatch(NAMES_TESTS));
    return own.isEmpty() || lacksSiblingsTests
        ? Optional.of(
            lane.judges()
                .getLast()
                .step()
                .violation(
                    "tests",
                    lane.name()
                        + " has no step that runs tests between its preflight and `lane judge`"))
        : Optional.empty();
  }

  /**
   * What may write the results. Before the preflight, only what names them counts, as that is where
   * gpuward itself is installed.
   */
  private List<String> work() {
    LaneInvocation judge = lane.judges().getLast();
    List<Yaml> steps = lane.job().get("steps").items();
    int start =
        lane.call("preflight")
            .or(() -> lane.call("platform"))
            .map(call -> steps.indexOf(call.step()))
            .orElse(0);
    int end = steps.indexOf(judge.step());
    List<String> results =
        judge.words().stream().limit(1).filter(word -> !word.startsWith("-")).toList();
    var work = new ArrayList<String>();
    for (int i = 0; i <= end; i++) {
      Yaml step = steps.get(i);
      List<ShellCommand> commands = ShellCommand.in(step);
      var own = new ArrayList<String>();
      commands
          .subList(0, i == end ? judge.position() : commands.size())
          .forEach(command -> own.add(command.toString()));
      own.removeIf(NO_TEST.asMatchPredicate());
      if (step.has("uses") && !step.get("uses").text().startsWith("actions/")) {
        own.add(step.content());
      }
      if (i < start) {
        own.removeIf(text -> !NAMES_TESTS.test(text) || results.stream().noneMatch(text::contains));
      }
      if (!isLiterally(step.get("if"), "false")) {
        work.addAll(own);
      }
    }
    return work;
  }

  private Optional<Violation> strayFolder(LaneInvocation platform) {
    Optional<String> written =
        Stream.of("-o", "--output").flatMap(option -> platform.values(option).stream()).findFirst();
    if (written.isEmpty()) {
      return Optional.of(
          platform
              .step()
              .violation(
                  "folder",
                  lane.name() + " has no `lane platform -o`, so it writes no platform.json"));
    }
    Optional<String> file = platformFile(platform, written.get());
    if (file.isEmpty()) {
      return Optional.empty();
    }
    for (LaneInvocation call :
        Stream.concat(lane.call("preflight").stream(), lane.judges().stream()).toList()) {
      Optional<String> other =
          call.values("--platform").stream().findFirst().flatMap(path -> platformFile(call, path));
      if (other.isPresent() && !other.equals(file)) {
        return Optional.of(
            call.step()
                .violation(
                    "folder",
                    lane.name()
                        + " writes "
                        + file.get()
                        + ", and this step adds to "
                        + other.get()));
      }
    }
    List<String> uploaded =
        lane.uploads().stream()
            .filter(LaneRules::runsAlways)
            .flatMap(step -> step.get("with").get("path").text().lines())
            .toList();
    return uploaded.isEmpty() || uploaded.stream().anyMatch(path -> mayHold(path, file.get()))
        ? Optional.empty()
        : Optional.of(
            lane.uploads()
                .getFirst()
                .violation(
                    "folder",
                    lane.name()
                        + " writes "
                        + file.get()
                        + ", and uploads only "
                        + Text.and(uploaded)));
  }

  /** From the workspace. It is empty where that is not known before the job runs. */
  private Optional<String> platformFile(LaneInvocation call, String typed) {
    if (ShellCommand.in(call.step()).stream()
        .anyMatch(command -> command.toString().matches("(cd|pushd) .*"))) {
      return Optional.empty();
    }
    String file = typed.endsWith(".json") ? typed : typed + "/platform.json";
    return plainPath(
        typed.matches("[/$].*")
            ? file
            : "./" + setting(call.step(), "working-directory") + "/" + file);
  }

  private static boolean mayHold(String upload, String file) {
    return plainPath(upload.strip())
        .map(path -> path.isEmpty() || Glob.matches(path, file) || Glob.matches(path + "/*", file))
        .orElse(true);
  }

  /**
   * One spelling of a path within the workspace, or nothing if it has a variable or leads
   * elsewhere.
   */
  private static Optional<String> plainPath(String path) {
    String relative =
        path.replace('\\', '/')
            .replaceFirst("^\\$(\\{\\{\\s*github\\.workspace\\s*}}|\\{?GITHUB_WORKSPACE}?)", ".");
    if (relative.matches("(?s)[/~].*|.*([$`%:?\\[{]|\\.\\.).*")) {
      return Optional.empty();
    }
    return Optional.of(
        String.join(
            "/",
            Text.split(relative.replace("**/", "*"), '/').stream()
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .toList()));
  }

  /** A step's own, or else the default of its job or workflow. */
  private String setting(Yaml step, String key) {
    return Stream.of(
            step, lane.job().get("defaults").get("run"), workflow.root().get("defaults").get("run"))
        .filter(scope -> scope.has(key))
        .map(scope -> scope.get(key).text())
        .findFirst()
        .orElse("");
  }
}
