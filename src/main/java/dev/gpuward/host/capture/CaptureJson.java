package dev.gpuward.host.capture;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Numbers;
import dev.gpuward.host.Answer;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Node;
import dev.gpuward.host.Os;
import dev.gpuward.host.Question;
import dev.gpuward.host.Transcript;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.host.User;
import dev.gpuward.os.Child;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads and writes capture.json. Keys that it does not know are ignored. */
final class CaptureJson {
  static final String NAME = "capture.json";
  private static final int MAX_DEPTH = 128;

  private CaptureJson() {}

  static Capture read(byte[] bytes, Tree root) {
    JsonValue json = JsonValue.parse(NAME, bytes);
    long format = json.get("format").asLong();
    if (format > Capture.FORMAT) {
      throw new Failure(
          "it has format "
              + format
              + ", and this gpuward reads format "
              + Capture.FORMAT
              + ": upgrade gpuward");
    }
    if (format < 1) {
      throw json.get("format").invalid("must be 1");
    }
    var capture = new Capture(json.get("os").oneOf(Os.values()), root);
    json.items("covers").forEach(path -> capture.covers.add(path(path, path.text())));
    json.items("listed").forEach(path -> capture.listed.add(path(path, path.text())));
    json.items("unread").forEach(path -> capture.unread.add(path(path, path.text())));
    json.items("unreadable").forEach(path -> capture.unreadable.add(path(path, path.text())));
    json.find("nodes")
        .map(JsonValue::fields)
        .orElse(Map.of())
        .forEach((path, node) -> capture.nodes.put(path(node, path), owned(node)));
    json.find("direct_io")
        .map(JsonValue::fields)
        .orElse(Map.of())
        .forEach((path, opens) -> capture.directIo.put(path(opens, path), opens.asBoolean()));
    json.find("exports")
        .map(JsonValue::fields)
        .orElse(Map.of())
        .forEach((path, names) -> capture.exports.put(path(names, path), texts(names.items())));
    json.items("commands").forEach(command -> capture.commands.add(command(command)));
    json.items("answers").forEach(answer -> capture.answers.add(exchange(answer)));
    // A Windows user has only a name.
    capture.user =
        json.find("user")
            .filter(user -> user.find("uid").isPresent() && user.find("gids").isPresent())
            .map(CaptureJson::user);
    capture.environment = json.find("env").map(CaptureJson::environment);
    capture.recorded = json.find("recorded").map(JsonValue::asBoolean).orElse(false);
    return capture;
  }

  static JsonObject write(Capture capture) {
    var nodes = new JsonObject();
    capture.nodes.forEach((path, owned) -> nodes.put(path.toString(), toJson(owned)));
    var json =
        new JsonObject()
            .put("format", Capture.FORMAT)
            .put("os", capture.os)
            .put("recorded", capture.recorded);
    capture.user.ifPresent(
        user ->
            json.put(
                "user",
                new JsonObject()
                    .put("name", user.name())
                    .put("uid", user.uid())
                    .put("gids", user.gids())));
    capture.environment.ifPresent(environment -> json.put("env", environment));
    return json.put("covers", capture.covers)
        .put("listed", capture.listed)
        .put("unread", capture.unread)
        .put("unreadable", capture.unreadable)
        .put("nodes", nodes)
        .put("direct_io", capture.directIo)
        .put("exports", capture.exports)
        .put("commands", capture.commands.stream().map(CaptureJson::toJson).toList())
        .put("answers", capture.answers.stream().map(CaptureJson::toJson).toList());
  }

  private static HostPath path(JsonValue place, String text) {
    return HostPath.parse(text)
        .filter(path -> path.names().size() <= MAX_DEPTH)
        .orElseThrow(
            () -> place.invalid("must be an absolute path of at most " + MAX_DEPTH + " names"));
  }

  private static User user(JsonValue user) {
    long uid = user.get("uid").asLong();
    return new User(
        user.find("name").map(JsonValue::text).orElse(Long.toString(uid)),
        uid,
        user.items("gids").stream().map(JsonValue::asLong).toList());
  }

  private static Map<String, String> environment(JsonValue json) {
    var environment = new TreeMap<String, String>();
    json.fields().forEach((name, value) -> environment.put(name, value.text()));
    return environment;
  }

  private static Capture.Owned owned(JsonValue json) {
    JsonValue mode = json.get("mode");
    int bits =
        Numbers.octal(mode.text())
            .filter(n -> n >= 0 && n <= 07777)
            .orElseThrow(() -> mode.invalid("must be octal, such as \"0660\""))
            .intValue();
    return new Capture.Owned(
        new Node(
            json.get("type").oneOf(Node.Type.values()),
            bits,
            json.get("uid").asLong(),
            json.get("gid").asLong()),
        json.items("acl_users").stream().map(JsonValue::asLong).toList());
  }

  private static Capture.Command command(JsonValue json) {
    List<String> argv = texts(json.get("argv").items());
    if (argv.isEmpty()) {
      throw json.get("argv").invalid("must name a program");
    }
    return new Capture.Command(
        argv,
        new Child.Output(
            (int) json.get("exit").asLong(), stream(json, "stdout"), stream(json, "stderr")));
  }

  private static String stream(JsonValue command, String name) {
    try {
      return command
          .find(name + "_base64")
          .map(encoded -> Bytes.toText(Base64.getDecoder().decode(encoded.text())))
          .or(() -> command.find(name).map(JsonValue::text))
          .orElse("");
    } catch (IllegalArgumentException _) {
      throw command.get(name + "_base64").invalid("must be base64");
    }
  }

  private static Transcript.Exchange exchange(JsonValue json) {
    var question =
        new Question(
            json.get("ask").oneOf(Question.Kind.values()),
            json.get("of").text(),
            texts(json.items("with")));
    Optional<UnknownReason> why =
        json.find("unknown")
            .map(
                kind ->
                    new UnknownReason(
                        kind.oneOf(UnknownReason.Kind.values()), json.get("reason").text()));
    return new Transcript.Exchange(
        question,
        new Answer(
            json.find("absent").map(JsonValue::asBoolean).orElse(false),
            texts(json.items("values")),
            why));
  }

  private static List<String> texts(List<JsonValue> items) {
    return items.stream().map(JsonValue::text).toList();
  }

  private static JsonObject toJson(Capture.Owned owned) {
    Node node = owned.node();
    return new JsonObject()
        .put("type", node.type())
        .put("mode", node.octalMode())
        .put("uid", node.uid())
        .put("gid", node.gid())
        .put("acl_users", owned.aclUsers());
  }

  private static JsonObject toJson(Capture.Command command) {
    Child.Output output = command.output();
    var json =
        new JsonObject()
            .put("argv", command.argv())
            .put("exit", output.exit())
            .put("stderr", output.stderr());
    return Bytes.isUtf8(output.stdout())
        ? json.put("stdout", output.stdout())
        : json.put("stdout_base64", Base64.getEncoder().encodeToString(Bytes.of(output.stdout())));
  }

  private static JsonObject toJson(Transcript.Exchange exchange) {
    Question question = exchange.question();
    Answer answer = exchange.answer();
    var json =
        new JsonObject()
            .put("ask", question.kind())
            .put("of", question.subject())
            .put("with", question.identity());
    answer.why().ifPresent(why -> json.put("unknown", why.kind()).put("reason", why.reason()));
    return answer.absent() ? json.put("absent", true) : json.put("values", answer.values());
  }
}
