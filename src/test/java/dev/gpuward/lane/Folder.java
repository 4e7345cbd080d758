package dev.gpuward.lane;

import static dev.gpuward.base.Sizes.GIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.base.Inputs;
import dev.gpuward.cli.Run;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A scratch folder of result files, artifacts and workflows. */
public record Folder(Path root) {
  public static final Model MI350P = new Model("Instinct MI350P", 0x75a8, 144 * GIB);
  public static final Model MI355X = new Model("Instinct MI355X", 0x75a3, 288 * GIB);

  public Path write(String name, String text) {
    Outputs.write(root.resolve(name), text);
    return root.resolve(name);
  }

  public String read(String name) {
    return Inputs.text(root.resolve(name));
  }

  Path capture(FakeMachine machine) throws IOException {
    return Machines.pack(machine, Files.createTempDirectory(root, "machine").resolve("m.tar.gz"));
  }

  /** Each case is a name, or a name, "=" and the element within it. */
  static String junit(String... cases) {
    var xml = new StringBuilder("<testsuite>\n");
    for (String one : cases) {
      String[] parts = one.split("=", 2);
      xml.append("<testcase classname='t' name='")
          .append(parts[0])
          .append("'>")
          .append(parts.length > 1 ? "<" + parts[1] + "/>" : "")
          .append("</testcase>\n");
    }
    return xml + "</testsuite>\n";
  }

  /** A lane's folder under "in", with the platform.json of a machine with that GPU. */
  Path artifact(String lane, Model gpu, String xml, Object... options) throws IOException {
    return artifact(lane, lane, FakeMachine.ubuntu().with(gpu), xml, options);
  }

  Path artifact(String folder, String lane, FakeMachine machine, String xml, Object... options)
      throws IOException {
    Path artifact = root.resolve("in/lane-" + folder);
    Stream<Object> words =
        Stream.of("lane", "platform", "--from", capture(machine), "--lane", lane, "-o", artifact);
    assertThat(Run.gpuward(Stream.concat(words, Stream.of(options)).toArray()).err()).isEmpty();
    write("in/lane-" + folder + "/junit.xml", xml);
    return artifact;
  }

  Run report(Object... options) {
    return Run.gpuward(
        Stream.concat(
                Stream.of("lane", "report", root.resolve("in"), "-o", root.resolve("out")),
                Stream.of(options))
            .toArray());
  }
}
