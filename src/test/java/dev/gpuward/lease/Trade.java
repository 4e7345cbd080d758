package dev.gpuward.lease;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Two real llama-servers behind fronts trade card0 while clients stream from both. */
public final class Trade {
  public static final String REQUEST =
      "{\"prompt\":\"abc\",\"max_tokens\":200,\"ignore_eos\":true,\"temperature\":0,\"stream\":true}";

  public record Result(int whole, List<String> broken) {}

  /** The ports of an engine and of its front. */
  public record Ports(int engine, int front) {}

  private Trade() {}

  public static Ports start(Rig rig, Path server, String name) throws IOException {
    var ports = new Ports(Web.freePort(), Web.freePort());
    Path model = TinyModel.write(rig.folder.resolve(name + ".gguf"));
    rig.start(
            Rig.GPUWARD,
            "run",
            "--gpu",
            "card0",
            "--as",
            name,
            "--front",
            ports.front(),
            "--",
            server,
            "-m",
            model,
            "--port",
            ports.engine(),
            "--offline",
            "-c",
            "1024",
            "-t",
            "1")
        .awaitOutput("is llama.cpp at")
        .awaitOutput("listening");
    return ports;
  }

  public static Result run(Rig rig, Path server, int trades) throws Exception {
    var isOver = new AtomicBoolean();
    var whole = new AtomicInteger();
    var broken = new CopyOnWriteArrayList<String>();
    var clients = new ArrayList<Thread>();
    for (String name : List.of("left", "right")) {
      int front = start(rig, server, name).front();
      Runnable client =
          () -> {
            while (!isOver.get()) {
              String reply =
                  Web.later(front, "/v1/completions", REQUEST)
                      .exceptionally(Throwable::toString)
                      .join();
              if (reply.startsWith("200")
                  && reply.contains("\"completion_tokens\":200")
                  && reply.endsWith("[DONE]")) {
                whole.incrementAndGet();
              } else {
                broken.add(reply.substring(Math.max(0, reply.length() - 300)));
                isOver.set(true);
              }
            }
          };
      clients.addAll(List.of(Thread.startVirtualThread(client), Thread.startVirtualThread(client)));
    }
    while (!isOver.get()
        && Collections.frequency(rig.events("left"), "freed")
                + Collections.frequency(rig.events("right"), "freed")
            < trades) {
      Thread.sleep(300);
    }
    isOver.set(true);
    for (Thread client : clients) {
      client.join();
    }
    return new Result(whole.get(), broken);
  }
}
