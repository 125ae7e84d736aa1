/** Views of every layout, at sizes that reach the vector loops and the workers. */
@NullMarked
package dev.balboa.stress.views;

import org.jspecify.annotations.NullMarked;
