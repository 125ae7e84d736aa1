/** The kinds of index, and their text form. */
@NullMarked
package dev.balboa.internal.tensor.index;

import org.jspecify.annotations.NullMarked;
