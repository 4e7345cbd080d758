package dev.gpuward.system;

import dev.gpuward.base.Memo;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Order;
import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.User;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An enabled systemd service, with the account and the variables that its unit gives it. */
public final class Service implements Environment {
  private static final List<HostPath> UNIT_FOLDERS =
      Stream.of("/etc", "/run", "/usr/lib", "/lib")
          .map(top -> HostPath.of(top + "/systemd/system"))
          .toList();

  private final Host host;
  private final String unit;
  private final Memo<Listing<Assignment>> settings = new Memo<>(this::readSettings);

  private Service(Host host, String unit) {
    this.host = host;
    this.unit = unit;
  }

  /** The service, if some target wants it and it is neither masked nor removed. */
  public static Fact<Service> enabled(Host host, String name) {
    var service = new Service(host, name + ".service");
    return host.glob(UNIT_FOLDERS.getFirst(), "*.wants/" + service.unit)
        .findAny()
        .flatMap(link -> service.unitFile().filter(file -> !service.isMasked(file)).map(_ -> link))
        .flatMap(link -> Fact.known(service, link));
  }

  /** For example "ollama.service". */
  public String unit() {
    return unit;
  }

  @Override
  public String owner() {
    return unit;
  }

  /** Environment files override the unit's own lines, wherever they stand. */
  @Override
  public Fact<String> variable(String name) {
    return Fact.derive(
        unit,
        () -> {
          var all = new ArrayList<>(since("Environment", name));
          for (Assignment file : since("EnvironmentFile", "EnvironmentFile")) {
            HostPath path = HostPath.of(file.value().replaceFirst("^-", ""));
            if (path.isRoot()) {
              continue;
            }
            all.addAll(
                host.glob(HostPath.ROOT, path.toString().substring(1))
                    .flatMap(found -> Assignment.inProfile(host, found))
                    .filter(line -> line.name().equals(name))
                    .require());
          }
          return all.isEmpty()
              ? Fact.absent(unit)
              : Fact.known(all.getLast().value(), all.getLast().place());
        });
  }

  /** The account that it runs as, with its groups. Absent without User=, as it is then root. */
  public Fact<User> user(Accounts accounts) {
    return Fact.derive(
        unit,
        () -> {
          List<Assignment> users = since("User", "User");
          if (users.isEmpty()) {
            return Fact.absent(unit);
          }
          String name = users.getLast().value();
          User user =
              accounts.atLogin(
                  accounts
                      .account(name)
                      .optional()
                      .orElseThrow(
                          () ->
                              new Undecided(
                                  "the account "
                                      + name
                                      + " of "
                                      + unit
                                      + " is not in /etc/passwd")));
          var gids = new ArrayList<>(user.gids());
          List<Assignment> groups = since("Group", "Group");
          if (!groups.isEmpty()) {
            gids.set(0, gid(accounts, groups.getLast().value()));
          }
          for (Assignment more : since("SupplementaryGroups", "SupplementaryGroups")) {
            for (String group : Text.words(more.value())) {
              gids.add(gid(accounts, group));
            }
          }
          return Fact.known(new User(user.name(), user.uid(), gids), users.getLast().place());
        });
  }

  private long gid(Accounts accounts, String group) throws Undecided {
    Optional<Long> listed = accounts.group(group).map(Accounts.Group::gid).optional();
    return listed
        .or(() -> Numbers.decimal(group))
        .orElseThrow(
            () -> new Undecided("the group " + group + " of " + unit + " is not in /etc/group"));
  }

  /** The settings of a name since the last empty {@code key=}, with which systemd clears a list. */
  private List<Assignment> since(String key, String name) throws Undecided {
    var kept = new ArrayList<Assignment>();
    for (Assignment setting : settings.get().require()) {
      if (setting.name().equals(key) && setting.value().isEmpty()) {
        kept.clear();
      } else if (setting.name().equals(name)) {
        kept.add(setting);
      }
    }
    return kept;
  }

  private Fact<HostPath> unitFile() {
    return Listing.of(UNIT_FOLDERS, unit)
        .collect(folder -> host.existing(folder.resolve(unit)))
        .findAny();
  }

  private boolean isMasked(HostPath file) {
    return host.linkName(file).ifKnown().filter("null"::equals).isPresent();
  }

  /** Drop-ins apply in the order of their names; of two with one name, the earlier folder's. */
  private Listing<Assignment> readSettings() {
    var names = new HashSet<String>();
    Listing<HostPath> dropIns =
        Listing.of(UNIT_FOLDERS, unit)
            .flatMap(folder -> host.list(folder.resolve(unit + ".d"), "*.conf"))
            .filter(file -> names.add(file.name()) && !isMasked(file))
            .sorted(Order.by(HostPath::name));
    return unitFile().toListing().plus(dropIns).flatMap(file -> Assignment.inUnit(host, file));
  }

  @Override
  public String toString() {
    return unit;
  }
}
