/** Writes a traced graph as an ONNX model, by a table that is keyed by op. */
package dev.balboa.onnx.export;
