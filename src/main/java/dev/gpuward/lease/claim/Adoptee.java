package dev.gpuward.lease.claim;

import dev.gpuward.lease.core.Terms;
import dev.gpuward.lease.engine.Engine;
import java.util.List;

/** An engine that someone else runs, such as Ollama as a system service. */
public record Adoptee(Terms terms, Rule rule, Engine engine, List<String> gpus) {}
