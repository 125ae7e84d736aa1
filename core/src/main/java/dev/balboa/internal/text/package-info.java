/** Prints arrays as NumPy does. */
@NullMarked
package dev.balboa.internal.text;

import org.jspecify.annotations.NullMarked;
