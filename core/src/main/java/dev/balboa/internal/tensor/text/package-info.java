/** Prints arrays as NumPy does. */
@NullMarked
package dev.balboa.internal.tensor.text;

import org.jspecify.annotations.NullMarked;
