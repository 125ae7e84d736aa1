/** The checks that take too long, or too much memory, to run with the tests. */
@NullMarked
package dev.balboa.stress;

import org.jspecify.annotations.NullMarked;
