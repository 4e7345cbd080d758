package dev.gpuward.host;

import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Whom a process runs as, with the groups that it holds, which /etc/group may have outdated. */
public record User(String name, long uid, List<Long> gids) {
  public User {
    gids = List.copyOf(gids);
  }

  /** From the text of /proc/PID/status. {@code name} gives a uid its name. */
  public static Optional<User> ofStatus(String status, UnaryOperator<String> name) {
    Map<String, String> fields = Text.fields(status, ':');
    // Uid and Gid list the real, effective, saved and file-system ids. The last decides access.
    String uid = Text.words(fields.getOrDefault("Uid", "?")).getLast();
    var groups =
        new LinkedHashSet<>(List.of(Text.words(fields.getOrDefault("Gid", "?")).getLast()));
    groups.addAll(Text.words(fields.getOrDefault("Groups", "")));
    return decode(Stream.concat(Stream.of(name.apply(uid), uid), groups.stream()).toList());
  }

  public boolean isRoot() {
    return uid == 0;
  }

  public List<String> encode() {
    return Stream.concat(Stream.of(name, uid), gids.stream()).map(String::valueOf).toList();
  }

  public static Optional<User> decode(List<String> values) {
    List<Long> ids = values.stream().skip(1).flatMap(id -> Numbers.decimal(id).stream()).toList();
    return ids.isEmpty() || ids.size() != values.size() - 1
        ? Optional.empty()
        : Optional.of(new User(values.getFirst(), ids.getFirst(), ids.subList(1, ids.size())));
  }
}
