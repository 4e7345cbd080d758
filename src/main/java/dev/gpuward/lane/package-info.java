/** Hardware CI lanes: which platform ran, what its results mean, and whether any was dropped. */
@NullMarked
package dev.gpuward.lane;

import org.jspecify.annotations.NullMarked;
