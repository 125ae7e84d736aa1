/** Parses an ONNX file, and is the graph that it gives. */
package dev.balboa.onnx.model;
