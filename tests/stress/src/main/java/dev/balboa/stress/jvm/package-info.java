/** Starts the further JVMs that some checks need. */
@NullMarked
package dev.balboa.stress.jvm;

import org.jspecify.annotations.NullMarked;
