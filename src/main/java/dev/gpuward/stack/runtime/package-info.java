/**
 * Native runtimes: what a build holds, which build fits a machine, and the devices that it offers.
 */
@NullMarked
package dev.gpuward.stack.runtime;

import org.jspecify.annotations.NullMarked;
