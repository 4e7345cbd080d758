package dev.gpuward.lease.run;

import dev.gpuward.lease.core.Terms;
import java.util.List;
import java.util.Optional;

/**
 * What the user asked of the wrapper.
 *
 * @param gpus selectors, which the daemon resolves
 * @param failsClosed whether the command must not run without a daemon
 */
public record Wish(Terms terms, List<String> gpus, Optional<Integer> count, boolean failsClosed) {
  Wish meek(Optional<Long> patience) {
    return new Wish(terms.meek(patience), gpus, count, failsClosed);
  }
}
