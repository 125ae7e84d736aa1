/** The check that time and memory grow in step with the size of the input. */
@NullMarked
package dev.balboa.stress.scaling;

import org.jspecify.annotations.NullMarked;
