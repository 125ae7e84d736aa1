/** Kills processes while they save, and checks what they leave. */
@NullMarked
package dev.balboa.stress.kill;

import org.jspecify.annotations.NullMarked;
