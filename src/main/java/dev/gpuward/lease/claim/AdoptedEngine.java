package dev.gpuward.lease.claim;

import dev.gpuward.lease.core.LeaseTerms;
import dev.gpuward.lease.engine.Engine;
import java.util.List;

/** An engine that someone else runs, such as Ollama as a system service. */
public record AdoptedEngine(
    LeaseTerms terms, ProcessMatcher rule, Engine engine, List<String> gpus) {}
