/** An ONNX model's nodes, as plain data. */
package dev.balboa.onnx.nodes;
