/** ONNX's operators, each as a few tensor calls. */
package dev.balboa.onnx.ops;
