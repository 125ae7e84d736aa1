/** Converts between Balboa's types and ONNX's messages. */
package dev.balboa.onnx.wire;
