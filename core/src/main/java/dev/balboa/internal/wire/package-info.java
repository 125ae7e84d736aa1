/** Converts between our types and the messages of TensorFlow's file formats. */
@NullMarked
package dev.balboa.internal.wire;

import org.jspecify.annotations.NullMarked;
