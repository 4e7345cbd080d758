/** The output of examine and capture. */
@NullMarked
package dev.gpuward.survey.view;

import org.jspecify.annotations.NullMarked;
