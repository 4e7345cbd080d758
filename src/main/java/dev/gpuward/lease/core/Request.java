package dev.gpuward.lease.core;

import dev.gpuward.gpu.PciAddress;
import java.util.List;

/** A wish for {@code count} of the candidates, all in one step. */
public record Request(LeaseTerms terms, List<PciAddress> candidates, int count) {}
