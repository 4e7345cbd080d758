/** The command line: a small class per command, which parses and wires. */
@NullMarked
package dev.gpuward.cli;

import org.jspecify.annotations.NullMarked;
