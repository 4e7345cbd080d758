/** What any machine has, GPUs or not: platform, distribution, kernel, accounts and services. */
@NullMarked
package dev.gpuward.system;

import org.jspecify.annotations.NullMarked;
