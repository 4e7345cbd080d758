/**
 * Runs google-java-format on every source file. Arguments: its jar, then --dry-run or --replace.
 */
void main(String[] arguments) throws Exception {
  String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
  var command =
      new ArrayList<>(
          List.of(java, "-jar", arguments[0], arguments[1], "--skip-reflowing-long-strings"));
  if (arguments[1].equals("--dry-run")) {
    command.add("--set-exit-if-changed");
  }
  try (Stream<Path> files = Files.walk(Path.of("src"))) {
    files.map(Path::toString).filter(name -> name.endsWith(".java")).forEach(command::add);
  }
  System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
}
