package dev.gpuward.survey;

import dev.gpuward.base.Numbers;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import dev.gpuward.host.User;
import dev.gpuward.system.Accounts;
import dev.gpuward.system.Session;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Stand-ins for the names of people and the serial numbers of GPUs. Equal ones stay equal. */
final class Pseudonyms {
  private static final long FIRST_PERSON = 1000;
  private static final long NOBODY = 65534;
  private static final Set<String> HOMES = Set.of("home", "Users");
  private static final Set<String> GPU_GROUPS = Set.of("render", "video");

  /** Readers look for these by name, so a person called "dev" or "ollama" must not rename them. */
  private static final Set<String> SYSTEM_FOLDERS =
      Set.of("sys", "proc", "dev", "etc", "usr", "lib", "lib64", "bin", "sbin", "Windows");

  private static final Set<String> SOFTWARE_NAMES =
      Set.of(
          "lib", "lib64", "bin", "share", "venv", "torch", "vllm", "ollama", "rocm", "amdgpu",
          "dkms", "app", "runtime", "tools", "python", "AMD");
  private static final Pattern PATH = Pattern.compile("/[^\\s:;,\"']+");
  private static final Pattern UUID = Pattern.compile("(?i)(GPU|MIG)-([0-9a-f][0-9a-f-]*)");

  private final Map<String, String> people = new HashMap<>();
  private final Map<String, String> groups = new HashMap<>();
  private final Map<Long, Long> serials = new LinkedHashMap<>();

  Pseudonyms(Host host) {
    var accounts = new Accounts(host);
    var session = new Session(host, accounts);
    Stream.of(host.variable("SUDO_USER"), host.user().map(User::name))
        .flatMap(name -> name.seen().stream())
        .filter(name -> !name.equals("root") && Numbers.natural(name).isEmpty())
        .forEach(this::addPerson);
    session
        .home()
        .seen()
        .filter(home -> home.names().size() > 1)
        .map(HostPath::name)
        .ifPresent(this::addPerson);
    if (host.os() == Os.WINDOWS) {
      return;
    }
    accounts.all().seen().stream()
        .filter(
            account ->
                (account.uid() >= FIRST_PERSON && account.uid() != NOBODY)
                    || account.home().contains("/home/"))
        .map(Accounts.Account::name)
        .forEach(this::addPerson);
    for (Accounts.Group group : accounts.groups().seen()) {
      // A member with no local account comes from a directory of people.
      group.members().stream()
          .filter(member -> !accounts.account(member).isKnown())
          .forEach(this::addPerson);
    }
    for (Accounts.Group group : accounts.groups().seen()) {
      boolean isPersonal =
          people.containsKey(group.name())
              || (group.gid() >= FIRST_PERSON && group.gid() != NOBODY);
      if (isPersonal && !GPU_GROUPS.contains(group.name())) {
        groups.put(group.name(), people.getOrDefault(group.name(), "group" + group.gid()));
      }
    }
  }

  private String addPerson(String name) {
    return people.computeIfAbsent(
        name, _ -> people.isEmpty() ? "user" : "user" + (people.size() + 1));
  }

  String account(String name) {
    return people.getOrDefault(name, name);
  }

  /** For a name that nothing says is a system account's. */
  String stranger(String name, Accounts accounts) {
    return name.isEmpty()
            || name.equals("root")
            || Numbers.natural(name).isPresent()
            || accounts.account(name).isKnown()
            || accounts.group(name).isKnown()
        ? name
        : addPerson(name);
  }

  String group(String name) {
    return groups.getOrDefault(name, name);
  }

  HostPath path(HostPath path) {
    List<String> names = path.names();
    HostPath redacted = HostPath.ROOT;
    boolean inSystem = false;
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      boolean isHome = i > 0 && HOMES.contains(names.get(i - 1));
      inSystem =
          !isHome
              && (inSystem
                  || (SYSTEM_FOLDERS.contains(name) && (i == 0 || name.equals("Windows"))));
      redacted =
          redacted.resolve(
              isHome
                  ? addPerson(name)
                  : i == 0 || inSystem || SOFTWARE_NAMES.contains(name) ? name : account(name));
    }
    return redacted;
  }

  /** Text in which paths stand among other words. */
  String paths(String text) {
    return PATH.matcher(text)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(
                    path(HostPath.of(match.group())) + (match.group().endsWith("/") ? "/" : "")));
  }

  /** 0 means that a GPU has none. */
  long serial(long id) {
    return id == 0 ? 0 : serials.computeIfAbsent(id, _ -> serials.size() + 1L);
  }

  /** A filter may hold only the start of a UUID, and must still choose the same GPU. */
  String uuids(String text) {
    return UUID.matcher(text)
        .replaceAll(
            match ->
                match.group(1)
                    + "-"
                    + serials.entrySet().stream()
                        .filter(
                            serial ->
                                Numbers.toHex(serial.getKey(), 16)
                                    .startsWith(match.group(2).toLowerCase(Locale.ROOT)))
                        .findFirst()
                        .map(serial -> Numbers.toHex(serial.getValue(), 16))
                        .orElse("f".repeat(16)));
  }
}
