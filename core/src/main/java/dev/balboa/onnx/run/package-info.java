/** Prunes, fuses and runs an ONNX model's nodes. */
package dev.balboa.onnx.run;
