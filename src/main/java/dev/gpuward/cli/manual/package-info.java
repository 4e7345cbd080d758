/** Man pages, the reference and shell completion, all made from the commands' own syntax. */
@NullMarked
package dev.gpuward.cli.manual;

import org.jspecify.annotations.NullMarked;
