package dev.gpuward.binary;

import static dev.gpuward.Machines.ubuntu;
import static dev.gpuward.Machines.windows;
import static dev.gpuward.Machines.wsl;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.machine.Machine;
import dev.gpuward.survey.sample.FakeMachine;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class LoadCheckTest {
  private static final String APP = "/app/main";
  private static final String SYSTEM = "/usr/lib/x86_64-linux-gnu/";
  private static final byte[] EMPTY = new ElfFile().bytes();

  private static FakeMachine app(ElfFile program) {
    return ubuntu().bytes("/bin/sh", EMPTY).bytes(APP, program.bytes());
  }

  private static Fact<Obstacle> check(FakeMachine fake, String program, String... gpus) {
    return LoadCheck.firstObstacle(
        fake.host(),
        HostPath.of(program),
        new Machine(fake.host()).session(),
        Arrays.stream(gpus).map(Gfx::of).toList());
  }

  private static String verdict(FakeMachine fake, String... gpus) {
    return verdict(check(fake, APP, gpus));
  }

  private static String verdict(Fact<Obstacle> fact) {
    return fact.map(found -> found.kind() + " " + found.library() + " for " + found.neededBy())
        .ifKnown()
        .orElse(fact.isAbsent() ? "loads" : "unknown");
  }

  @Test
  void aLibraryMissingTwoStepsDownIsNamedWithTheFileThatNeedsIt() {
    FakeMachine fake =
        app(new ElfFile().needs("liba.so").runpath("$ORIGIN/lib"))
            .bytes("/app/lib/liba.so", new ElfFile().needs("libb.so").bytes());

    assertThat(verdict(fake)).isEqualTo("missing libb.so for /app/lib/liba.so");
    assertThat(verdict(fake.bytes(SYSTEM + "libb.so", EMPTY))).isEqualTo("loads");
  }

  @Test
  void rpathIsInheritedAndRunpathIsNot() {
    FakeMachine fake =
        app(new ElfFile().needs("liba.so").runpath("/x"))
            .bytes("/x/liba.so", new ElfFile().needs("libb.so").bytes())
            .bytes("/x/libb.so", EMPTY);

    assertThat(verdict(fake)).startsWith("missing libb.so");
    assertThat(verdict(fake.bytes(APP, new ElfFile().needs("liba.so").rpath("/x").bytes())))
        .isEqualTo("loads");
  }

  @Test
  void anOldCopyOnTheLibraryPathShadowsAGoodOneUnlessThatIsPreloaded() {
    FakeMachine fake =
        app(new ElfFile().wants("libz.so", "Z_1").wants("libz.so", "Z_10").wants("libz.so", "Z_9"))
            .bytes(
                SYSTEM + "libz.so",
                new ElfFile().soname("libz.so").offers("Z_1").offers("Z_9").offers("Z_10").bytes())
            .bytes("/old/libz.so", new ElfFile().offers("Z_1").bytes());
    assertThat(verdict(fake)).isEqualTo("loads");

    fake.variable("LD_LIBRARY_PATH", "/old");
    assertThat(check(fake, APP).map(Obstacle::sentence).ifKnown())
        .contains("main needs Z_10 from libz.so, and /old/libz.so lacks it");
    assertThat(verdict(fake.variable("LD_PRELOAD", SYSTEM + "libz.so"))).isEqualTo("loads");
  }

  @Test
  void aLibraryForAnotherProcessorIsPassedOver() {
    FakeMachine fake =
        app(new ElfFile().needs("liba.so").rpath("/arm"))
            .bytes("/arm/liba.so", new ElfFile().forArm().bytes());

    assertThat(verdict(fake)).startsWith("wrong_machine liba.so");
    assertThat(verdict(fake.bytes("/y/liba.so", EMPTY).loaderCache("/y/liba.so")))
        .isEqualTo("loads");
  }

  @Test
  void ofTwoCopiesInTheCacheTheOneFirstInItsTableIsTaken() {
    FakeMachine fake =
        app(new ElfFile().wants("liba.so", "A_2"))
            .bytes("/old/liba.so", new ElfFile().offers("A_1").bytes())
            .bytes("/new/liba.so", new ElfFile().offers("A_2").bytes());

    fake.bytes("/etc/ld.so.cache", ElfFile.loaderCache("/old/liba.so", "/new/liba.so"));
    assertThat(verdict(fake)).startsWith("too_old");
    fake.bytes("/etc/ld.so.cache", ElfFile.loaderCache("/new/liba.so", "/old/liba.so"));
    assertThat(verdict(fake)).isEqualTo("loads");
  }

  @Test
  void aProgramForAnotherMachineIsSaidToBe() {
    assertThat(verdict(app(new ElfFile().forArm()))).startsWith("wrong_machine main");
    assertThat(verdict(ubuntu().bytes(APP, new PeFile().bytes()))).startsWith("wrong_machine");
    assertThat(verdict(wsl().bytes(APP, new PeFile().bytes()))).isEqualTo("unknown");
  }

  @Test
  void aLibraryThatAProgramOpensInheritsItsRpath() throws Undecided {
    Host host =
        app(new ElfFile().interpreter("/bin/sh").rpath("/env"))
            .bytes("/site/module.so", new ElfFile().needs("liba.so").bytes())
            .bytes("/env/liba.so", EMPTY)
            .host();
    List<HostPath> files = List.of(HostPath.of(APP), HostPath.of("/site/module.so"));

    assertThat(LoadCheck.obstacles(host, files, new Machine(host).session(), List.of()).require())
        .isEmpty();
  }

  @Test
  void aMissingInterpreterIsFound() {
    assertThat(verdict(app(new ElfFile().interpreter("/lib/ld-musl-x86_64.so.1"))))
        .startsWith("missing /lib/ld-musl-x86_64.so.1");
  }

  @Test
  void aLinkToAProgramDoesNotMoveItsOrigin() {
    FakeMachine fake =
        app(new ElfFile().interpreter("/lib64/ld.so").needs("liba.so").runpath("${ORIGIN}"))
            .bytes("/lib64/ld.so", EMPTY)
            .bytes("/app/liba.so", EMPTY)
            .link("/usr/bin/main", APP);

    assertThat(verdict(check(fake, "/usr/bin/main"))).isEqualTo("loads");
  }

  @Test
  void whatCannotBeSeenIsNotCalledMissing() {
    ElfFile program = new ElfFile().needs("liba.so");

    assertThat(verdict(app(program).unreadable("/etc/ld.so.cache"))).isEqualTo("unknown");
    assertThat(verdict(app(program).file(SYSTEM + "liba.so", "text"))).isEqualTo("unknown");
    assertThat(verdict(app(program.rpath("/opt/$LIB")))).isEqualTo("unknown");
    assertThat(verdict(ubuntu())).isEqualTo("unknown");
  }

  @Test
  void librariesThatNeedEachOtherDoNotLoop() {
    FakeMachine fake =
        app(new ElfFile().needs("liba.so"))
            .bytes(SYSTEM + "liba.so", new ElfFile().needs("libb.so").bytes())
            .bytes(SYSTEM + "libb.so", new ElfFile().needs("liba.so").bytes());

    assertThat(verdict(fake)).isEqualTo("loads");
  }

  @Test
  void codeForOneOfTheGpusIsEnoughAndOptionalLibrariesAreNotHeldToIt() {
    FakeMachine fake =
        app(new ElfFile().needs("libk.so", "librccl.so.1"))
            .bytes(SYSTEM + "libk.so", new ElfFile().builtFor("gfx11-generic").bytes())
            .bytes(SYSTEM + "librccl.so.1", new ElfFile().builtFor("gfx942").bytes());

    assertThat(verdict(fake, "gfx1036", "gfx1100")).isEqualTo("loads");
    assertThat(verdict(fake, "gfx1036")).isEqualTo("other_gpu libk.so for " + APP);
  }

  @Test
  void rocblasWithoutKernelsForTheGpuIsInTheWay() {
    FakeMachine fake =
        app(new ElfFile().needs("librocblas.so.4").rpath("/r"))
            .bytes("/r/librocblas.so.4", new ElfFile().builtFor("gfx1030", "gfx1100").bytes())
            .kernels("/r", "gfx1030");

    assertThat(verdict(fake, "gfx1030")).isEqualTo("loads");
    assertThat(verdict(fake, "gfx1100")).startsWith("other_gpu librocblas.so.4");
  }

  @Test
  void aDllIsFollowedThroughPathAndMustHaveTheFunction() {
    String program = "/C/app/main.exe";
    PeFile main = new PeFile().takes("api-ms-win-crt-heap-l1-1-0.dll", "free").takes("A.dll", "go");
    FakeMachine fake = windows().bytes(program, main.bytes());
    assertThat(verdict(check(fake, program))).startsWith("missing A.dll");

    fake.variable("PATH", "C:\\x").bytes("/C/x/a.dll", new PeFile().gives("stop").bytes());
    assertThat(verdict(check(fake, program))).startsWith("too_old A.dll");

    fake.bytes("/C/app/a.dll", new PeFile().gives("go").builtFor("gfx1100").bytes());
    assertThat(verdict(check(fake, program, "gfx1100"))).isEqualTo("loads");
    assertThat(verdict(check(fake, program, "gfx1201"))).startsWith("other_gpu a.dll");
  }

  @Test
  void aLibraryOnlyInHwcapsIsFound() {
    FakeMachine fake =
        app(new ElfFile().needs("liba.so").runpath("/x"))
            .bytes("/x/glibc-hwcaps/x86-64-v2/liba.so", EMPTY);

    assertThat(verdict(fake)).isEqualTo("loads");
  }
}
