/** TensorFlow's file formats, with no TensorFlow runtime. */
package dev.balboa.tensorflow;
