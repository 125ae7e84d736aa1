/** Reads and writes ONNX models. */
package dev.balboa.onnx;
