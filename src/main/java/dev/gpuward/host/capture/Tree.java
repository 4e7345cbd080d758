package dev.gpuward.host.capture;

import dev.gpuward.base.Failure;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Links;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Files, folders and links in memory. A capture that is read is never unpacked to disk. */
public final class Tree {
  /** One entry. With no content, target or children it exists, and nothing more is known of it. */
  static final class Entry {
    byte @Nullable [] content;
    @Nullable String target;
    @Nullable SortedMap<String, Entry> children;

    SortedMap<String, Entry> entries() {
      return children == null ? Collections.emptySortedMap() : children;
    }
  }

  private final Entry root;
  private int size;

  public Tree() {
    this(new Entry());
  }

  Tree(Entry root) {
    this.root = root;
    root.children = root.children == null ? new TreeMap<>() : root.children;
  }

  public void putFile(HostPath path, byte[] content) {
    blank(path).content = content;
  }

  public void putLink(HostPath path, String target) {
    blank(path).target = target;
  }

  public void putFolder(HostPath path) {
    children(touch(path), path);
  }

  public void remove(HostPath path) {
    get(path.parent())
        .map(parent -> parent.children)
        .ifPresent(children -> children.remove(path.name()));
  }

  /** The path with this tree's links followed; empty if they loop. */
  public Optional<HostPath> follow(HostPath path) {
    return Links.follow(path, step -> get(step).map(entry -> entry.target));
  }

  /** Makes it on disk. Only for a tree of our own: a link in it may point anywhere. */
  public void writeTo(Path folder) throws IOException {
    write(root, folder);
  }

  private static void write(Entry entry, Path path) throws IOException {
    if (entry.content != null) {
      Files.write(path, entry.content);
    } else if (entry.target != null) {
      Files.createSymbolicLink(path, Path.of(entry.target));
    } else {
      Files.createDirectories(path);
      for (Map.Entry<String, Entry> child : entry.entries().entrySet()) {
        write(child.getValue(), path.resolve(child.getKey()));
      }
    }
  }

  /** The entry at a path with no links in it. */
  Optional<Entry> get(HostPath path) {
    Entry entry = root;
    for (String name : path.names()) {
      entry = entry.children == null ? null : entry.children.get(name);
      if (entry == null) {
        return Optional.empty();
      }
    }
    return Optional.of(entry);
  }

  /** The entry, made along with its folders if it is new. */
  Entry touch(HostPath path) {
    Entry entry = root;
    for (String name : path.names()) {
      entry =
          children(entry, path)
              .computeIfAbsent(
                  name,
                  _ -> {
                    size++;
                    return new Entry();
                  });
    }
    return entry;
  }

  /** How many entries were made, implied folders included. */
  int size() {
    return size;
  }

  Tree copy() {
    return new Tree(copy(root));
  }

  private static Entry copy(Entry entry) {
    var copy = new Entry();
    copy.content = entry.content;
    copy.target = entry.target;
    if (entry.children != null) {
      var children = new TreeMap<String, Entry>();
      entry.children.forEach((name, child) -> children.put(name, copy(child)));
      copy.children = children;
    }
    return copy;
  }

  private Entry blank(HostPath path) {
    Entry entry = touch(path);
    if (entry.children != null) {
      throw new Failure(path + " is both a folder and a file");
    }
    entry.content = null;
    entry.target = null;
    return entry;
  }

  private static SortedMap<String, Entry> children(Entry entry, HostPath path) {
    if (entry.content != null || entry.target != null) {
      throw new Failure(path + " lies under a file or a link");
    }
    if (entry.children == null) {
      entry.children = new TreeMap<>();
    }
    return entry.children;
  }
}
