package dev.gpuward.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each package, used outside the checkout as its user would. */
@Tag("packages")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class PackagesIT {
  private static final String FAULT = "The GPU will not work: 1 error.";

  private Shelf shelf;

  @BeforeEach
  void makeShelf(@TempDir Path folder) throws IOException {
    shelf =
        new Shelf(
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x")));
  }

  @Test
  void everyFileHasItsChecksum() throws Exception {
    assertThat(
            shelf
                .run("cd \"$DIST\"; sha256sum --check SHA256SUMS")
                .lines()
                .map(line -> line.replace(": OK", "")))
        .containsExactlyInAnyOrderElementsOf(
            shelf.run("ls \"$DIST\" | grep -vx SHA256SUMS").lines().toList())
        .hasSize(8);
  }

  @Test
  void theTarballRunsFromAReadOnlyFolderWithASpaceForAUserWithNoHomeAndNoJava() throws Exception {
    Files.writeString(
        shelf.folder().resolve("inside"),
        Shelf.acceptsItsCaches("$PWD/my tools")
            + """
        "my tools/bin/gpuward" --json | grep '"verdict"'
        "my tools/bin/gpuward" --demo || echo "exit $?"
        """);

    assertThat(
            shelf.run(
                """
        mkdir 'my tools'; tar -xzf "$DIST"/*.tar.gz -C 'my tools' --strip-components=1
        as_root unshare --mount sh -ec "mount --bind -o ro 'my tools' 'my tools'; mount -t tmpfs none /usr/lib/jvm
          setpriv --reuid=64001 --regid=64001 --clear-groups env -i /bin/sh -e inside"
        """))
        .contains("\"verdict\"", FAULT, "exit 1");
  }

  @Test
  void theDebInstallsRunsAndLeavesABareDebian() throws Exception {
    Files.writeString(
        shelf.folder().resolve("inside"),
        """
        apt-get install -y -qq /gpuward_*.deb >/dev/null
        command -v java || echo no java
        ls /usr/share/man/man1/gpuward-run.1 /usr/share/bash-completion/completions/gpuward /usr/share/zsh/vendor-completions/_gpuward \\
          /usr/share/fish/vendor_completions.d/gpuward.fish /usr/share/doc/gpuward/copyright /opt/gpuward/bin/ais-check
        find /opt/gpuward ! -type l \\( ! -user root -o -perm /022 \\) -printf 'unsafe %p\\n'
        """
            + Shelf.acceptsItsCaches("/opt/gpuward")
            + """
        setpriv --reuid=65534 --regid=65534 --clear-groups gpuward --json | grep '"verdict"'
        gpuward --demo || echo "exit $?"
        dpkg --purge gpuward >/dev/null
        find / -xdev -name '*gpuward*' ! -name '*.deb' -printf 'left %p\\n'
        """);

    assertThat(
            shelf.run(
                """
        trap 'as_root rm -rf root' EXIT
        mkdir root; as_root tar -xf "$BARE" -C root; as_root cp inside "$DIST"/*.deb root
        as_root unshare --mount --pid --fork --net sh -ec 'mount -t proc proc root/proc; mount --rbind /sys root/sys; chroot root sh -e /inside'
        """,
                Map.of("BARE", Tools.folder("debian") + "/root.tar")))
        .contains("no java", "\"verdict\"", FAULT, "exit 1")
        .doesNotContain("unsafe ", "left /");
  }

  @Test
  void theZipRunsUnderWineAndNamesAMissingJava() throws Exception {
    String printed =
        shelf.run(
            """
        trap 'wineserver -k || true' EXIT
        unzip -q "$DIST"/*.zip; mv gpuward-* 'my tools'
        wine cmd /c 'my tools\\bin\\gpuward.cmd' 2>&1 || echo "without: $?"
        export JAVA_HOME="Z:$JDK"
        wine cmd /c 'my tools\\bin\\gpuward.cmd' --json | grep '"platform"'
        wine cmd /c 'my tools\\bin\\gpuward.cmd' --demo || echo "with: $?"
        """,
            Map.of(
                "WINEDEBUG",
                "-all",
                "JDK",
                Tools.folder("windows-java")
                    .resolve("Library/lib/jvm")
                    .toString()
                    .replace('/', '\\')));

    assertThat(printed)
        .contains(
            "needs Java 24 or later", "without: 2", "\"platform\": \"windows\"", FAULT, "with: 1");
  }

  @Test
  void theZipLeasesOnLinuxAndNamesAMissingJava() throws Exception {
    String printed =
        shelf.run(
            """
        unzip -q "$DIST"/*.zip
        as_root unshare --mount sh -c 'mount -t tmpfs none /usr/lib/jvm; env -u JAVA_HOME gpuward-*/bin/gpuward 2>&1 || echo "without: $?"'
        gpuward-*/bin/gpuward --demo || true
        gpuward-*/bin/gpuward daemon --demo & trap "kill $!" EXIT
        until gpuward-*/bin/gpuward status >/dev/null 2>&1; do kill -0 $!; done
        WORD=kept gpuward-*/bin/gpuward run --fail-closed --gpu card0 -- printenv WORD
        """,
            Map.of(
                "JAVA_HOME",
                System.getProperty("java.home"),
                "XDG_RUNTIME_DIR",
                shelf.folder().toString()));

    assertThat(printed).contains("needs Java 24 or later", "without: 2", FAULT).endsWith("kept\n");
  }

  @Test
  void aMavenProjectUsesTheLibraryByTheManualsExample() throws Exception {
    String manual = Files.readString(Path.of("docs/api.md"));
    Files.writeString(
        Files.createDirectories(shelf.folder().resolve("src/main/java")).resolve("Example.java"),
        manual.replaceFirst("(?s).*```java\n(.*?)```.*", "$1"));
    Files.writeString(
        shelf.folder().resolve("pom.xml"),
        """
        <project>
          <modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>example</artifactId><version>1</version>
          <properties><maven.compiler.release>24</maven.compiler.release></properties>
          <dependencies>
            <dependency><groupId>dev.gpuward</groupId><artifactId>gpuward</artifactId><version>%s</version></dependency>
          </dependencies>
          <build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin></plugins></build>
        </project>
        """
            .formatted(manual.replaceFirst("(?s).*`dev.gpuward:gpuward:(.*?)`.*", "$1")));
    Machines.pack(Machines.healthy().outsideRenderGroup(), shelf.folder().resolve("gpu.tar.gz"));
    var environment = new HashMap<>(System.getenv());
    environment.putAll(
        Map.of(
            "JAVA_HOME",
            System.getProperty("java.home"),
            "BUILD",
            Tools.folder("llama").toString()));

    assertThat(
            shelf.run(
                """
        (cd "$DIST" && %s -B -q) >&2
        mvn -B -q compile org.codehaus.mojo:exec-maven-plugin:3.6.4:java -Dexec.mainClass=Example -Dexec.args="gpu.tar.gz $BUILD $BUILD"
        """
                    .formatted(manual.replaceFirst("(?s).*```sh\n(.*?)\n.*", "$1")),
                environment))
        .contains("gfx1100\nbroken\nrender-group\ncpu\n");
    assertThat(shelf.run("unzip -Z1 \"$DIST\"/*-sources.jar; unzip -Z1 \"$DIST\"/*-javadoc.jar"))
        .contains("api/Gpuward.java", "api/Gpuward.html")
        .doesNotContain("cli/Main.html");
  }

  @Test
  void everyBundledLibraryHasItsLicenceNamed() throws Exception {
    String notices = shelf.run("tar -xzOf \"$DIST\"/*.tar.gz --wildcards '*/THIRD-PARTY.md'");

    assertThat(
            Files.readAllLines(Path.of("target/bundled.txt")).stream()
                .filter(line -> line.contains(":jar:")))
        .isNotEmpty()
        .allSatisfy(
            line -> assertThat(notices).contains("`" + line.strip().replaceFirst(":jar:.*", "`")));
  }
}
