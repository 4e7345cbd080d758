package dev.gpuward.host.capture;

import dev.gpuward.base.Bytes;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Node;
import dev.gpuward.host.Os;
import dev.gpuward.host.Question;
import dev.gpuward.host.Transcript;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.host.User;
import dev.gpuward.os.Child;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Turns questions and answers into a capture that gives the same answers. */
public final class Recording {
  private Recording() {}

  /** Files go where a person would look for them. Whatever that cannot say is kept as an answer. */
  public static Capture of(Os os, List<Transcript.Exchange> exchanges) {
    var capture = new Capture(os, new Tree());
    capture.recorded = true;
    var environment = new TreeMap<String, String>();
    capture.environment = Optional.of(environment);
    Set<HostPath> folders = foldersIn(exchanges);
    for (Transcript.Exchange exchange : exchanges) {
      if (exchange.answer().isKnown() && exchange.question().kind() == Question.Kind.VARIABLE) {
        environment.put(exchange.question().subject(), exchange.answer().values().getFirst());
      } else if (fitsInTree(exchange.question())) {
        place(exchange.question(), exchange.answer(), capture, folders);
      }
    }
    Host replay = capture.host();
    exchanges.stream()
        .filter(exchange -> !replay.ask(exchange.question()).equals(exchange.answer()))
        .forEach(capture.answers::add);
    return capture;
  }

  /** A tar cannot hold ".." or a name that is not UTF-8. */
  private static boolean fitsInTree(Question question) {
    return Bytes.isUtf8(question.subject()) && !question.path().names().contains("..");
  }

  /** Every path that something was asked to lie under. */
  private static Set<HostPath> foldersIn(List<Transcript.Exchange> exchanges) {
    var folders = new HashSet<HostPath>();
    for (Transcript.Exchange exchange : exchanges) {
      HostPath path = exchange.question().path();
      while (!exchange.answer().absent() && !path.isRoot()) {
        path = path.parent();
        folders.add(path);
      }
    }
    return folders;
  }

  private static void place(
      Question question, Answer answer, Capture capture, Set<HostPath> folders) {
    HostPath path = question.path();
    List<String> values = answer.values();
    if (answer.absent()
        && EnumSet.of(Question.Kind.READ, Question.Kind.STAT, Question.Kind.SEARCH)
            .contains(question.kind())) {
      capture.covers.add(path);
    }
    if (question.kind() == Question.Kind.READ
        && answer.why().filter(why -> why.kind() == UnknownReason.Kind.REFUSED).isPresent()) {
      capture.unreadable.add(path);
    }
    if (!answer.isKnown()) {
      return;
    }
    switch (question.kind()) {
      case READ -> {
        if (!folders.contains(path)) {
          capture.root.putFile(path, Bytes.of(values.getFirst()));
        }
      }
      case STAT ->
          Node.decode(values)
              .ifPresent(node -> capture.nodes.put(path, new Capture.Owned(node, List.of())));
      case DIRECT_IO -> capture.directIo.put(path, Boolean.valueOf(values.getFirst()));
      case EXPORTS -> capture.exports.put(path, values);
      case USER -> capture.user = User.decode(values);
      case RUN ->
          capture.commands.add(
              new Capture.Command(
                  Stream.concat(Stream.of(path.name()), question.arguments().stream()).toList(),
                  new Child.Output(Integer.parseInt(values.get(0)), values.get(1), values.get(2))));
      case LIST -> {
        if (question.argument().equals("*")) {
          capture.listed.add(path);
          values.stream()
              .map(path::resolve)
              .filter(entry -> !folders.contains(entry))
              .forEach(capture.unread::add);
        }
      }
      default -> {}
    }
  }
}
