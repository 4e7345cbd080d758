package dev.gpuward.host;

import dev.gpuward.base.Numbers;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Whom a process runs as, with the groups that it holds, which /etc/group may have outdated. */
public record User(String name, long uid, List<Long> gids) {
  public User {
    gids = List.copyOf(gids);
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
