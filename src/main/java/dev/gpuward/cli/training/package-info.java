/** The runs that fill the image's start-up caches. */
@NullMarked
package dev.gpuward.cli.training;

import org.jspecify.annotations.NullMarked;
