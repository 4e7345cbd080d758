package dev.gpuward.lease.wire;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonValue;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The places at which a client looks for the daemon, in order. */
public record Dialer(List<Endpoint> places) {
  public static final String HINT = "Start one with `gpuward daemon`.";

  public Optional<Connection> dial() {
    for (Endpoint place : places) {
      try {
        Optional<Connection> connection = place.dial();
        if (connection.isPresent()) {
          return connection;
        }
      } catch (IOException e) {
        String why = Failure.reason(e);
        throw new Failure(
            "cannot reach the daemon at "
                + place
                + ": "
                + why
                + (why.equals("permission denied")
                    ? ". Users share one through `gpuward service install --system`, as members of its group."
                    : ""),
            e);
      }
    }
    return Optional.empty();
  }

  public JsonValue status() {
    try (var call = new Call(this, Connection.request("status"))) {
      return call.reply().get("status");
    }
  }

  public String absence() {
    return "no daemon is running at " + places.getFirst();
  }
}
