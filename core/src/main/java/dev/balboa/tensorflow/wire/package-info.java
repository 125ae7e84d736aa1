/** Converts between our types and the messages of TensorFlow's file formats. */
package dev.balboa.tensorflow.wire;
