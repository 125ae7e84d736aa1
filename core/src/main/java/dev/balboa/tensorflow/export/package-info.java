/** Describes a graph as TensorFlow nodes, in plain data that needs no protobuf class. */
package dev.balboa.tensorflow.export;
