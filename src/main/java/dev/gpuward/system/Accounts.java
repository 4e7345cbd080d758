package dev.gpuward.system;

import dev.gpuward.base.Memo;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.User;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The local accounts and groups. One from a directory service, such as LDAP, is absent here. */
public final class Accounts {
  public static final HostPath PASSWD = HostPath.of("/etc/passwd");
  public static final HostPath GROUP = HostPath.of("/etc/group");

  public record Account(String name, long uid, long gid, String home, String shell) {}

  public record Group(String name, long gid, List<String> members) {}

  private final Memo<Listing<Account>> accounts;
  private final Memo<Listing<Group>> groups;

  public Accounts(Host host) {
    accounts = new Memo<>(() -> rows(host, PASSWD, 7, Accounts::parseAccount));
    groups = new Memo<>(() -> rows(host, GROUP, 4, Accounts::parseGroup));
  }

  private static Optional<Account> parseAccount(List<String> row) {
    Optional<Long> gid = Numbers.decimal(row.get(3));
    if (gid.isPresent()) {
      return Numbers.decimal(row.get(2))
          .map(uid -> new Account(row.get(0), uid, gid.orElseThrow(), row.get(5), row.get(6)));
    }
    return Optional.empty();
  }

  private static Optional<Group> parseGroup(List<String> row) {
    return Numbers.decimal(row.get(2))
        .map(gid -> new Group(row.get(0), gid, Text.words(row.get(3).replace(',', ' '))));
  }

  private static <T> Listing<T> rows(
      Host host, HostPath file, int width, Function<List<String>, Optional<T>> parse) {
    return host.text(file)
        .expand(
            text ->
                Listing.of(
                    text.lines()
                        .filter(line -> !line.startsWith("#"))
                        .map(line -> Text.split(line.strip(), ':'))
                        .filter(row -> row.size() >= width)
                        .flatMap(row -> parse.apply(row).stream())
                        .toList(),
                    file));
  }

  public Listing<Account> all() {
    return accounts.get();
  }

  public Listing<Group> groups() {
    return groups.get();
  }

  /** By name or number. */
  public Fact<Account> account(String who) {
    return all()
        .find(account -> account.name().equals(who) || Long.toString(account.uid()).equals(who));
  }

  /** By name or number. */
  public Fact<Group> group(String which) {
    return groups()
        .find(group -> group.name().equals(which) || Long.toString(group.gid()).equals(which));
  }

  /** The name where it is known, else the number. */
  public String userName(long uid) {
    return account(Long.toString(uid)).map(Account::name).ifKnown().orElse(Long.toString(uid));
  }

  /** The name where it is known, else the number. */
  public String groupName(long gid) {
    return group(Long.toString(gid)).map(Group::name).ifKnown().orElse(Long.toString(gid));
  }

  /** The account with the groups that a new login would hold. */
  public User atLogin(Account account) throws Undecided {
    List<Long> others =
        groups()
            .filter(group -> group.members().contains(account.name()))
            .map(Group::gid)
            .require();
    return new User(
        account.name(),
        account.uid(),
        Stream.concat(Stream.of(account.gid()), others.stream()).distinct().toList());
  }
}
