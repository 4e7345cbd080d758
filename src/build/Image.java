import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.attribute.ModuleAttribute;

/**
 * Makes the self-contained image. Arguments: the shaded jar, the folder to make, and the release's
 * time.
 */
void main(String[] arguments) throws Exception {
  Path image = Path.of(arguments[1]);
  // Built aside and moved in, so that a failed build leaves no half image.
  Path draft = image.resolveSibling(image.getFileName() + ".draft");
  delete(draft);
  Files.createDirectories(draft.resolve("lib"));
  Files.createDirectories(draft.resolve("bin"));

  // The JVM accepts a cache made for other code and then runs the old code. Naming the caches for
  // the code and the JDK's build means that they can never be paired wrongly.
  Path jar = Path.of(arguments[0]);
  byte[] module = asModule(jar);
  String build = "gpuward-" + digest(module);
  Path launcher = draft.resolve("bin/gpuward");
  Files.writeString(
      launcher,
      Files.readString(Path.of("src/build/gpuward.sh"))
          .replace("/lib/gpuward\n", "/lib/" + build + "\n"));
  Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwxr-xr-x"));
  Files.createSymbolicLink(draft.resolve("bin/ais-check"), Path.of("gpuward"));
  for (String name :
      List.of(
          "README.md",
          "CONTRIBUTING.md",
          "LICENSE",
          "THIRD-PARTY.md",
          "install.sh",
          "docs",
          "deploy")) {
    copy(Path.of(name), draft.resolve(name));
  }
  // gpuward reads the tables in its module. These copies are for users who want to change one.
  copy(Path.of("src/main/resources/dev/gpuward/knowledge"), draft.resolve("tables"));

  link(module, draft.resolve("runtime"));
  unpackNativeLibraries(jar, draft);
  unpackNotices(jar, draft.resolve("runtime/legal/" + MODULE));
  run(
      new ProcessBuilder(
          draft.resolve("runtime/bin/java").toString(),
          "--module",
          MODULE + "/dev.gpuward.cli.manual.ShareFolderWriter",
          draft.resolve("share").toString(),
          OffsetDateTime.parse(arguments[2]).toLocalDate().toString()));
  for (String kind : List.of("main", "lease")) {
    var training = new ProcessBuilder(launcher.toString(), kind);
    training.environment().put("GPUWARD_TRAIN", kind);
    training.environment().put("XDG_CONFIG_HOME", "/nonexistent");
    run(training.redirectOutput(ProcessBuilder.Redirect.DISCARD));
    if (!Files.exists(draft.resolve("lib/" + build + "." + kind + ".aot"))) {
      throw new IOException("the training run left no start-up cache for " + kind);
    }
  }

  delete(image);
  Files.move(draft, image);
}

final String MODULE = "dev.gpuward";
final List<String> JDK_MODULES =
    List.of("java.base", "java.sql", "java.xml", "jdk.unsupported", "jdk.httpserver");

/** Makes a Java runtime that holds gpuward as a module, which starts faster than a jar does. */
void link(byte[] module, Path runtime) throws IOException, InterruptedException {
  Path file = Files.write(runtime.resolveSibling("module.jar"), module);
  run(
      new ProcessBuilder(
          Path.of(System.getProperty("java.home"), "bin", "jlink").toString(),
          "--module-path=" + file,
          "--add-modules=" + MODULE,
          // Few commands read XML, and compressing the other modules would make the tarball larger.
          "--compress=zip-6:filter=/java.xml/**",
          "--no-header-files",
          "--no-man-pages",
          "--output=" + runtime));
  Files.delete(file);
}

/**
 * Copies the libraries' licences and notices to a folder, since people cannot read them in the
 * runtime image.
 */
void unpackNotices(Path jar, Path folder) throws IOException {
  try (var in = new ZipFile(jar.toFile())) {
    for (ZipEntry entry : Collections.list(in.entries())) {
      if (entry.getName().matches("META-INF/.*(LICENSE|NOTICE)")) {
        Path copy = folder.resolve(entry.getName());
        Files.createDirectories(copy.getParent());
        Files.copy(in.getInputStream(entry), copy);
      }
    }
  }
}

final String NATIVE_LIBRARY_PATTERN = ".*\\.(so|dll)";

/**
 * Copies this platform's SQLite and Zstandard to where each is looked for. From the module, they
 * would be copied to /tmp at every start, which fails if that is full or mounted noexec.
 */
void unpackNativeLibraries(Path jar, Path image) throws IOException {
  String cpu = System.getProperty("os.arch");
  Map<String, String> destinationBySource =
      Map.of(
          "org/sqlite/native/Linux/" + cpu.replace("amd64", "x86_64"), "lib",
          "linux/" + cpu, "runtime/lib");
  try (FileSystem packed = FileSystems.newFileSystem(jar)) {
    for (Map.Entry<String, String> folder : destinationBySource.entrySet()) {
      try (Stream<Path> files = Files.list(packed.getPath(folder.getKey()))) {
        for (Path file : files.toList()) {
          Files.copy(file, image.resolve(folder.getValue(), file.getFileName().toString()));
        }
      }
    }
  }
}

/** The shaded jar with a module descriptor, and with class files that a start-up cache can hold. */
byte[] asModule(Path jar) throws IOException {
  var bytes = new ByteArrayOutputStream();
  try (var in = new JarFile(jar.toFile());
      var out = new ZipOutputStream(bytes);
      var classes = new URLClassLoader(new URL[] {jar.toUri().toURL()})) {
    var hierarchy = ClassHierarchyResolver.ofResourceParsing(classes).cached();
    for (ZipEntry entry : Collections.list(in.entries())) {
      String name = entry.getName();
      if (!name.matches(NATIVE_LIBRARY_PATTERN)) {
        byte[] content = in.getInputStream(entry).readAllBytes();
        // picocli ships Java 5 class files, which the start-up cache would skip.
        add(out, name, name.matches("picocli/.*\\.class") ? asJava8(content, hierarchy) : content);
      }
    }
    String version = in.getManifest().getMainAttributes().getValue("Implementation-Version");
    add(out, "module-info.class", descriptor(version));
  }
  return bytes.toByteArray();
}

void add(ZipOutputStream jar, String name, byte[] content) throws IOException {
  var entry = new ZipEntry(name);
  // With the present time, the same code would have another digest in each build.
  entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
  jar.putNextEntry(entry);
  jar.write(content);
}

/** The module is open, because some libraries read their resources through the class loader. */
byte[] descriptor(String version) {
  return ClassFile.of()
      .buildModule(
          ModuleAttribute.of(
              ModuleDesc.of(MODULE),
              module -> {
                module.moduleFlags(AccessFlag.OPEN).moduleVersion(version);
                JDK_MODULES.forEach(name -> module.requires(ModuleDesc.of(name), 0, null));
              }));
}

byte[] asJava8(byte[] classFile, ClassHierarchyResolver hierarchy) {
  ClassFile format =
      ClassFile.of(
          ClassFile.StackMapsOption.GENERATE_STACK_MAPS,
          ClassFile.ClassHierarchyResolverOption.of(hierarchy));
  ClassTransform version =
      (builder, element) ->
          builder.with(element instanceof ClassFileVersion ? ClassFileVersion.of(52, 0) : element);
  return format.transformClass(
      format.parse(classFile),
      version.andThen(ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL)));
}

String digest(byte[] code) throws NoSuchAlgorithmException {
  var digest = MessageDigest.getInstance("SHA-256");
  digest.update(
      (System.getProperty("java.vendor") + Runtime.version()).getBytes(StandardCharsets.UTF_8));
  return HexFormat.of().formatHex(digest.digest(code), 0, 8);
}

void run(ProcessBuilder program) throws IOException, InterruptedException {
  Process process = program.start();
  String errors = new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
  if (process.waitFor() != 0) {
    throw new IOException(program.command() + " failed:\n" + errors);
  }
}

void copy(Path from, Path to) throws IOException {
  try (Stream<Path> paths = Files.walk(from)) {
    for (Path path : paths.toList()) {
      Files.copy(path, to.resolve(from.relativize(path)));
    }
  }
}

void delete(Path folder) throws IOException {
  if (Files.exists(folder)) {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
