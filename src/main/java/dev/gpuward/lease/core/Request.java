package dev.gpuward.lease.core;

import dev.gpuward.gpu.PciAddress;
import java.util.List;
import java.util.Optional;

/**
 * A wish for {@code count} of the candidates, all in one step.
 *
 * @param outer the lease of which the one who asks is a member
 */
public record Request(Terms terms, List<PciAddress> candidates, int count, Optional<Long> outer) {}
