/** What every command is made of: its syntax, its arguments and settings, and its console. */
@NullMarked
package dev.gpuward.cli.frame;

import org.jspecify.annotations.NullMarked;
