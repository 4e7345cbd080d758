package dev.gpuward.lease.core;

import dev.gpuward.gpu.PciAddress;
import java.util.List;

/**
 * A request for {@code count} of the candidate cards, which are granted all at once or not at all.
 */
public record Request(LeaseTerms terms, List<PciAddress> candidates, int count) {}
