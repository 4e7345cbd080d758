/** Made-up machines: a builder that describes one in a line or two, and the samples of --demo. */
@NullMarked
package dev.gpuward.survey.sample;

import org.jspecify.annotations.NullMarked;
