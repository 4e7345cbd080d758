package dev.gpuward.lease;

import static dev.gpuward.base.Sizes.MIB;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Durations;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.cli.Run;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.os.Child;
import dev.gpuward.os.Self;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Model;
import dev.gpuward.system.ProcessStat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The image's daemon and wrappers as real processes, with the test playing an AMD driver. */
public final class Rig implements AutoCloseable {
  public static final String GPUWARD =
      Path.of("target/gpuward/bin/gpuward").toAbsolutePath().toString();
  public static final long IDLE = 100 * MIB;

  /**
   * The rigs of the present test, for {@link RigFailureReport}. The list is kept here, since the
   * benchmarks use this class without JUnit.
   */
  static final List<Rig> CREATED = new CopyOnWriteArrayList<>();

  /** A process, and the file that has its stdout and stderr. */
  public record Started(String commandLine, Process process, Path log) {
    public String output() {
      return read(log);
    }

    public Started awaitOutput(String text) {
      await(() -> "\"" + text + "\" in: " + output(), () -> output().contains(text));
      return this;
    }

    public int exit() throws InterruptedException {
      if (!process.waitFor(30, TimeUnit.SECONDS)) {
        throw new AssertionError("it did not end: " + output());
      }
      return process.exitValue();
    }

    public Started kill() throws InterruptedException {
      process.toHandle().destroyForcibly();
      process.waitFor();
      return this;
    }
  }

  public final Path folder;
  public final Map<String, String> environment = new HashMap<>();
  public Started daemon;

  private final List<ProcessHandle> toKill = new ArrayList<>();
  private final List<Started> startedProcesses = new ArrayList<>();
  private List<Object> daemonCommand;

  public Rig(Path folder) throws IOException {
    // As the launcher would, for the commands that are run within this process.
    System.setProperty("gpuward.launcher", GPUWARD);
    this.folder = folder;
    CREATED.add(this);
    environment.putAll(
        Map.of(
            "PATH",
            "/usr/bin:/bin",
            "XDG_RUNTIME_DIR",
            folder.toString(),
            "XDG_STATE_HOME",
            folder + "/state",
            "XDG_CONFIG_HOME",
            folder + "/config"));
    FakeMachine.ubuntu()
        .with(Model.RX_7900_XTX, Model.RX_7900_XTX)
        .load(0, IDLE, 0, 30, 10)
        .load(1, IDLE, 0, 30, 10)
        .capture()
        .root
        .writeTo(folder.resolve("root"));
  }

  public Rig serve(Object... options) throws IOException {
    daemonCommand =
        Stream.concat(
                Stream.of(GPUWARD, "daemon", "--root", folder.resolve("root"), "--min-turn", "0"),
                Stream.of(options))
            .toList();
    return serveAgain();
  }

  public Rig serveAgain() throws IOException {
    daemon = start(daemonCommand.toArray()).awaitOutput("serving");
    return this;
  }

  public Started start(Object... command) throws IOException {
    Path log = Files.createTempFile(folder, "output", ".log");
    List<String> words = Stream.of(command).map(String::valueOf).toList();
    Process process =
        Child.program(words, environment)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    toKill.add(process.toHandle());
    startedProcesses.add(
        new Started(String.join(" ", words).replace(GPUWARD, "gpuward"), process, log));
    return startedProcesses.getLast();
  }

  List<Started> startedProcesses() {
    return List.copyOf(startedProcesses);
  }

  /** The options are split at spaces, and the script is the shell's. */
  public Started run(String options, String script) throws IOException {
    return start(
        Stream.of(List.of(GPUWARD, "run"), Text.words(options), List.of("--", "sh", "-c", script))
            .flatMap(List::stream)
            .toArray());
  }

  /** A script in which $G is gpuward. */
  public Started shell(String shell, String script) throws IOException {
    return start("env", "G=" + GPUWARD, shell, "-c", script);
  }

  /** A command that does not last, within this process. */
  public Run ask(Object... words) {
    return Run.with(environment, "", words);
  }

  public JsonValue status() {
    return ask("status", "--json").json();
  }

  public Optional<JsonValue> lease(String name) {
    return status().items("leases").stream()
        .filter(lease -> lease.get("name").text().equals(name))
        .findFirst();
  }

  public JsonValue awaitLease(String name, Predicate<JsonValue> condition) {
    var found = new AtomicReference<JsonValue>();
    await(
        () -> name + " in: " + ask("status").out(),
        () -> {
          found.set(lease(name).filter(condition).orElse(null));
          return found.get() != null;
        });
    return found.get();
  }

  public JsonValue awaitState(String name, String state) {
    return awaitLease(name, lease -> lease.get("state").text().equals(state));
  }

  /** A lease outlasts its command and its wrapper, until the driver shows its memory free. */
  public void awaitNoLeases() {
    await(
        () -> "every lease to end in: " + ask("status").out(),
        () -> status().items("leases").isEmpty());
  }

  /** Its command, which is killed with the rig whatever becomes of its wrapper. */
  public ProcessHandle awaitCommand(String name) {
    return own(awaitLease(name, lease -> lease.find("pid").isPresent()).get("pid").asLong());
  }

  /** For a process that this rig's processes started. */
  public ProcessHandle own(long pid) {
    ProcessHandle process = ProcessHandle.of(pid).orElseThrow();
    toKill.add(process);
    return process;
  }

  public List<String> events(String name) {
    return ask("events", "--json").json().items("events").stream()
        .filter(event -> event.find("name").map(JsonValue::text).equals(Optional.of(name)))
        .map(event -> event.get("event").text().replace("lease.", ""))
        .toList();
  }

  public void awaitEvent(String name, String event) {
    await(
        () -> event + " of " + name + " in: " + ask("events").out(),
        () -> events(name).contains(event));
  }

  public void configure(String toml) throws IOException {
    Files.writeString(
        Files.createDirectories(folder.resolve("config/gpuward")).resolve("config.toml"), toml);
  }

  public Path usedFile(int card) {
    return folder.resolve("root" + FakeMachine.gpu(card) + "/mem_info_vram_used");
  }

  public void use(int card, long bytes) throws IOException {
    Files.move(
        Files.writeString(folder.resolve("used"), bytes + "\n"),
        usedFile(card),
        StandardCopyOption.ATOMIC_MOVE);
  }

  public Path journal() throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("state/gpuward"))) {
      return files.filter(file -> file.toString().endsWith(".jsonl")).findAny().orElseThrow();
    }
  }

  public SocketChannel connect() throws IOException {
    return SocketChannel.open(UnixDomainSocketAddress.of(folder.resolve("gpuward/daemon.sock")));
  }

  /** Unlike a process handle, it counts a zombie as gone. */
  public static boolean isAlive(ProcessHandle process) {
    return process.isAlive()
        && ProcessStat.of(new LiveHost(HostPath.ROOT, Map.of()), (int) process.pid()).isKnown();
  }

  public static String read(Path file) {
    try {
      return Bytes.toText(Files.readAllBytes(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void await(Supplier<String> what, BooleanSupplier condition) {
    for (long end = Self.now() + 25_000; !condition.getAsBoolean(); Durations.pause(20)) {
      if (Self.now() > end) {
        throw new AssertionError("waited in vain for " + what.get());
      }
    }
  }

  /**
   * The processes whose command lines name this rig's folder and have those words. The queue's
   * processes leave their parents, so they can be found in no other way.
   */
  public List<ProcessHandle> background(String words) {
    return ProcessHandle.allProcesses()
        .filter(
            process ->
                commandLine(process).contains(folder + "/") && commandLine(process).contains(words))
        .toList();
  }

  private static String commandLine(ProcessHandle process) {
    try {
      return Bytes.toText(Files.readAllBytes(Path.of("/proc/" + process.pid() + "/cmdline")))
          .replace('\0', ' ');
    } catch (IOException _) {
      return "";
    }
  }

  /** The shells go first, since they would start the runner again. */
  public void killQueue() {
    for (String words :
        List.of("sh -c cd /", " jobs runner ", " jobs wrapper ", " daemon --socket ")) {
      background(words).forEach(Rig::killWithDescendants);
    }
  }

  private static void killWithDescendants(ProcessHandle process) {
    List<ProcessHandle> children = process.isAlive() ? process.descendants().toList() : List.of();
    process.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
  }

  @Override
  public void close() {
    toKill.reversed().forEach(Rig::killWithDescendants);
    killQueue();
  }
}
