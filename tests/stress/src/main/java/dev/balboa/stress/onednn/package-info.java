/** A search for shapes that oneDNN gets wrong. */
@NullMarked
package dev.balboa.stress.onednn;

import org.jspecify.annotations.NullMarked;
