package dev.gpuward.host.live;

import static java.util.Objects.requireNonNull;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Sha256;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Glob;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Links;
import dev.gpuward.host.Node;
import dev.gpuward.host.Os;
import dev.gpuward.host.Question;
import dev.gpuward.host.Search;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.os.Acl;
import dev.gpuward.os.SystemError;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.NotLinkException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Answers the questions about files. Under another root, links stay within that root. */
final class LiveFiles {
  private static final int MAX_DEPTH = 16;

  private final HostPath root;

  LiveFiles(HostPath root) {
    this.root = root;
  }

  Answer ask(Question question) {
    try {
      return isPlainlyAbsent(question) ? Answer.ABSENT : answer(question, question.path());
    } catch (IOException e) {
      return failed(question.topic(), e);
    } catch (DirectoryIteratorException e) {
      return failed(question.topic(), requireNonNull(e.getCause()));
    } catch (InvalidPathException _) {
      return Answer.ABSENT; // No file can have that name.
    }
  }

  /** Most answers are "absent", and this finds that out without the cost of an exception. */
  private boolean isPlainlyAbsent(Question question) throws IOException {
    if (question.kind() == Question.Kind.LINK) {
      return false;
    }
    Path path = locate(question.path());
    return path.getFileSystem().provider().readAttributesIfExists(path, BasicFileAttributes.class)
        == null;
  }

  private Answer answer(Question question, HostPath path) throws IOException {
    return switch (question.kind()) {
      case READ -> read(path);
      case STAT -> Answer.ofAll(stat(locate(path)).encode());
      case LINK ->
          Answer.of(Files.readSymbolicLink(under(follow(path.parent()).resolve(path.name()))));
      case REAL_PATH -> realPath(path);
      case LIST -> Answer.ofAll(names(locate(path), Glob.matcher(question.argument())));
      case FIND -> find(follow(path), Glob.matcher(question.argument()), question.depth(), 1);
      case SEARCH -> search(path, question.search());
      case SEARCH_GZIP -> {
        try (InputStream in = open(path)) {
          yield Answer.ofAll(question.search().scanGzip(in));
        }
      }
      case RANGE ->
          range(
              path,
              Long.parseLong(question.argument()),
              Integer.parseInt(question.arguments().get(1)));
      case DIGEST -> digest(path);
      case ACCESS -> access(locate(path));
      case ACL -> Answer.ofAll(Acl.readersAndWriters(locate(path)));
      case DESCRIPTORS ->
          new OpenDescriptors(locate(HostPath.of("/proc"))).matching(question.argument());
      default -> throw new IllegalArgumentException("not about files: " + question);
    };
  }

  static Answer failed(String topic, IOException e) {
    if (e instanceof NoSuchFileException
        || e instanceof NotDirectoryException
        || e instanceof NotLinkException) {
      return Answer.ABSENT;
    }
    if (e instanceof AccessDeniedException) {
      return Answer.unknown(UnknownReason.refused(topic));
    }
    // An error number describes the file only if opening it failed. A driver may give any number
    // for a failed read.
    if (e instanceof FileSystemException) {
      // Newer kernels say "no such process" of the files that a kernel thread does not have.
      if (SystemError.is(e, SystemError.NOT_A_DIRECTORY)
          || SystemError.is(e, SystemError.NO_SUCH_PROCESS)) {
        return Answer.ABSENT;
      }
      if (SystemError.is(e, SystemError.NOT_PERMITTED)) {
        return Answer.unknown(UnknownReason.refused(topic));
      }
    }
    return Answer.unknown(
        UnknownReason.unavailable(topic + " could not be read: " + Failure.reason(e)));
  }

  private Answer read(HostPath file) throws IOException {
    try (InputStream in = open(file)) {
      byte[] bytes = in.readNBytes(Host.MAX_TEXT + 1);
      if (bytes.length > Host.MAX_TEXT) {
        throw new IOException("larger than " + Host.MAX_TEXT + " bytes");
      }
      return Answer.of(Bytes.toText(bytes));
    }
  }

  private Answer search(HostPath file, Search search) throws IOException {
    try (InputStream in = open(file)) {
      return Answer.ofAll(search.scan(in));
    }
  }

  private Answer digest(HostPath file) throws IOException {
    try (InputStream in = open(file)) {
      return Answer.of(Sha256.of(in));
    }
  }

  private Answer range(HostPath file, long offset, int length) throws IOException {
    try (InputStream in = open(file)) {
      // efivarfs cannot seek, so the start of a file is read without doing so.
      boolean reached = offset == 0 || in.skip(offset) == offset;
      return Answer.of(reached ? HexFormat.of().formatHex(in.readNBytes(length)) : "");
    }
  }

  /** Opening a pipe would wait for ever, and opening a device could wake it. */
  private InputStream open(HostPath file) throws IOException {
    Path local = locate(file);
    if (!Files.readAttributes(local, BasicFileAttributes.class).isRegularFile()) {
      // systemd and modprobe mask a file with a link to /dev/null.
      if (local.toRealPath().endsWith("dev/null")) {
        return InputStream.nullInputStream();
      }
      throw new IOException("not a regular file");
    }
    return Files.newInputStream(local);
  }

  private static Node stat(Path path) throws IOException {
    if (LocalPaths.OS == Os.WINDOWS) {
      boolean folder = Files.readAttributes(path, BasicFileAttributes.class).isDirectory();
      return new Node(folder ? Node.Type.DIR : Node.Type.FILE, 0755, 0, 0);
    }
    Map<String, Object> unix = Files.readAttributes(path, "unix:mode,uid,gid");
    return Node.ofUnix(
        (int) requireNonNull(unix.get("mode")),
        Integer.toUnsignedLong((int) requireNonNull(unix.get("uid"))),
        Integer.toUnsignedLong((int) requireNonNull(unix.get("gid"))));
  }

  private static Answer access(Path path) throws IOException {
    path.getFileSystem().provider().checkAccess(path);
    return Answer.of(Files.isReadable(path) && Files.isWritable(path));
  }

  private Answer realPath(HostPath path) throws IOException {
    Path real = locate(path).toRealPath();
    return Answer.of(root.isRoot() ? LocalPaths.toHost(real) : follow(path));
  }

  private Answer find(HostPath folder, Predicate<String> glob, int deepest, int depth)
      throws IOException {
    var found = new ArrayList<String>();
    Optional<UnknownReason> why = Optional.empty();
    for (String name : names(under(folder), _ -> true)) {
      if (glob.test(name)) {
        found.add(name);
      }
      HostPath entry = folder.resolve(name);
      if (depth < deepest && Files.isDirectory(under(entry), LinkOption.NOFOLLOW_LINKS)) {
        Answer below = findBelow(entry, glob, deepest, depth + 1);
        below.values().forEach(path -> found.add(name + "/" + path));
        why = why.or(below::why);
      }
    }
    return Answer.partial(found, why);
  }

  private Answer findBelow(HostPath folder, Predicate<String> glob, int deepest, int depth) {
    try {
      return depth > MAX_DEPTH
          ? Answer.unknown(UnknownReason.unavailable(folder + " lies too deep"))
          : find(folder, glob, deepest, depth);
    } catch (IOException e) {
      return failed(folder.toString(), e);
    }
  }

  private static List<String> names(Path folder, Predicate<String> wanted) throws IOException {
    var names = new ArrayList<String>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      for (Path entry : entries) {
        String name = LocalPaths.nameOf(entry);
        if (wanted.test(name)) {
          names.add(name);
        }
      }
    }
    Collections.sort(names);
    return names;
  }

  private Path locate(HostPath path) throws IOException {
    return under(follow(path));
  }

  /** Under the real root the kernel follows links itself. */
  private HostPath follow(HostPath path) throws IOException {
    return root.isRoot()
        ? path
        : Links.follow(path, this::linkTarget)
            .orElseThrow(() -> new IOException("its links form a loop"));
  }

  private Optional<String> linkTarget(HostPath path) {
    try {
      return Optional.of(Files.readSymbolicLink(under(path)).toString());
    } catch (IOException _) {
      return Optional.empty(); // No link, or out of reach: the read that follows says which.
    }
  }

  private Path under(HostPath path) {
    return LocalPaths.toLocal(root.isRoot() ? path : root.resolve("." + path));
  }
}
