package dev.gpuward.survey;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Order;
import dev.gpuward.base.Text;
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
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Stand-ins for the names of people and the serial numbers of GPUs. Equal ones stay equal. */
final class Pseudonyms {
  private static final long FIRST_PERSON = 1000;
  private static final long NOBODY = 65534;
  private static final Set<String> HOMES = Set.of("home", "Users");
  private static final Set<String> GPU_GROUPS = Set.of("render", "video");

  /**
   * A person called "dev" or "rocm" must not rename what readers look for. Only their home is
   * renamed.
   */
  private static final Set<String> COMMON_WORDS =
      Set.copyOf(
          Text.words(
              """
    amd amdgpu app bin c d fd ld cache conda conf config core data default dev dkms docker dri etc extra gcc gnu group home include info kfd lib
    linux local mnt modules nvidia ollama opt packages proc profile python release render rocm run runtime sbin service share site snap
    sources status sys system tools torch ubuntu updates user usr var vendor venv version video vllm vulkan windows wsl
    """));

  // The name of a home may hold spaces, as on Windows.
  private static final Pattern HOME =
      Pattern.compile("(/(?:home|Users)/)([^/:;,\"'\n]+(?=/)|[^/\\s:;,\"']+)");
  private static final Pattern STAND_IN =
      Pattern.compile("(?<![\\p{L}\\d])user\\d*(?![\\p{L}\\d])");
  private static final int SHORT = 2;
  private static final int WHOLE_UUID = 36;
  private static final Pattern SHORT_IN_PATH =
      Pattern.compile("(?<=/)[\\p{L}\\d]{1,2}(?![\\p{L}\\d.])");
  private static final Pattern UUID =
      Pattern.compile("(?i)(?<![a-z])(GPU|MIG)-([0-9a-f][0-9a-f-]*+)(?![g-z])");

  private final Map<String, String> people = new HashMap<>();
  private final Map<String, String> groups = new HashMap<>();
  private final Map<String, String> wholeUuids = new LinkedHashMap<>();
  private final Map<Long, Long> serials = new LinkedHashMap<>();

  private final Optional<String> homeNamedHome;

  Pseudonyms(Host host) {
    var accounts = new Accounts(host);
    var session = new Session(host, accounts);
    Stream.of(host.variable("SUDO_USER"), host.user().map(User::name))
        .flatMap(name -> name.ifKnown().stream())
        .filter(name -> !name.equals("root") && Numbers.natural(name).isEmpty())
        .forEach(this::addPerson);
    homeNamedHome =
        session
            .home()
            .ifKnown()
            .filter(home -> home.names().size() > 1 && HOMES.contains(home.name()))
            .map(HostPath::toString);
    session
        .home()
        .ifKnown()
        .filter(home -> home.names().size() > 1 && homeNamedHome.isEmpty())
        .map(HostPath::name)
        .ifPresent(this::addPerson);
    if (host.os() == Os.WINDOWS) {
      return;
    }
    accounts.all().seen().stream()
        .filter(
            account ->
                (account.uid() >= FIRST_PERSON && account.uid() != NOBODY)
                    || (account.uid() != 0 && account.shell().endsWith("sh"))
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
  String ofOtherPerson(String name, Accounts accounts) {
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
    HostPath redacted = HostPath.ROOT;
    String above = "";
    for (String name : path.names()) {
      redacted =
          redacted.resolve(
              HOMES.contains(above) && !isOwnHome(redacted)
                  ? addPerson(name)
                  : shortName(words(name)));
      above = name;
    }
    // The kernel names all that lies there.
    return path.isWithin(HostPath.of("/sys")) || path.isWithin(HostPath.of("/proc"))
        ? path
        : redacted;
  }

  /** Gives each stand-in within a file's name the real name that it has on this machine. */
  String restore(String fileName) {
    var names = new HashMap<String, String>();
    people.forEach((name, standIn) -> names.put(standIn, name));
    return STAND_IN
        .matcher(fileName)
        .replaceAll(
            found -> Matcher.quoteReplacement(names.getOrDefault(found.group(), found.group())));
  }

  /**
   * In a home such as /github/home, the folders are the person's own and not other people's homes.
   */
  private boolean isOwnHome(Object path) {
    return homeNamedHome.filter(path.toString()::endsWith).isPresent();
  }

  /**
   * One or two letters stand in many words, so such a name counts only at the start of a file's
   * name.
   */
  private String shortName(String fileName) {
    String first = fileName.split("[_-]", 2)[0];
    return first.length() <= SHORT
            && people.containsKey(first)
            && !COMMON_WORDS.contains(first.toLowerCase(Locale.ROOT))
        ? account(first) + fileName.substring(first.length())
        : fileName;
  }

  /** Text in which paths and names stand among other words. */
  String text(String text) {
    var redacted = new StringBuilder();
    int end = 0;
    for (MatchResult home : HOME.matcher(text).results().toList()) {
      String name =
          isOwnHome(text.substring(0, home.start(2) - 1))
              ? home.group(2)
              : addPerson(home.group(2));
      redacted.append(words(text.substring(end, home.start(2)))).append(name);
      end = home.end();
    }
    return SHORT_IN_PATH
        .matcher(redacted + words(text.substring(end)))
        .replaceAll(name -> Matcher.quoteReplacement(shortName(name.group())));
  }

  /** Replaces each name that stands as a word, as in "sam_libs". */
  private String words(String text) {
    return words(text, this::account);
  }

  /** Like {@link #text}, for bytes that must stay where they are. */
  String masked(String text) {
    UnaryOperator<String> mask = name -> "x".repeat(Bytes.of(name).length);
    return words(
        HOME.matcher(text).replaceAll(home -> home.group(1) + mask.apply(home.group(2))), mask);
  }

  private String words(String text, UnaryOperator<String> rename) {
    List<String> found =
        people.keySet().stream()
            .filter(
                name ->
                    name.length() > SHORT
                        && text.contains(name)
                        && !COMMON_WORDS.contains(name.toLowerCase(Locale.ROOT)))
            .sorted(Order.by(name -> -name.length()))
            .toList();
    return found.isEmpty()
        ? text
        : Pattern.compile(
                found.stream()
                    .map(Pattern::quote)
                    .collect(joining("|", "(?<![\\p{L}\\d])(", ")(?![\\p{L}\\d])")))
            .matcher(text)
            .replaceAll(name -> rename.apply(name.group()));
  }

  /** 0 means that a GPU has none. */
  long serial(long id) {
    return id == 0 ? 0 : serials.computeIfAbsent(id, _ -> serials.size() + 1L);
  }

  /** Gives each of NVIDIA's whole UUIDs in the text a number of its own. */
  void learnUuids(String text) {
    UUID.matcher(text)
        .results()
        .map(match -> match.group(2).toLowerCase(Locale.ROOT))
        .filter(uuid -> uuid.length() == WHOLE_UUID)
        .forEach(
            uuid ->
                wholeUuids.putIfAbsent(
                    uuid, "%08x-0000-0000-0000-000000000000".formatted(wholeUuids.size() + 1)));
  }

  /** A filter may hold only the start of a UUID, and must still choose the same GPU. */
  String uuids(String text) {
    return UUID.matcher(text)
        .replaceAll(match -> match.group(1) + "-" + uuid(match.group(2).toLowerCase(Locale.ROOT)));
  }

  private String uuid(String start) {
    Stream<Map.Entry<String, String>> ofAmd =
        serials.entrySet().stream()
            .map(
                serial ->
                    Map.entry(
                        Numbers.toHex(serial.getKey(), 16), Numbers.toHex(serial.getValue(), 16)));
    return Stream.concat(ofAmd, wholeUuids.entrySet().stream())
        .filter(known -> known.getKey().startsWith(start))
        .findFirst()
        .map(Map.Entry::getValue)
        .orElse("f".repeat(16));
  }
}
