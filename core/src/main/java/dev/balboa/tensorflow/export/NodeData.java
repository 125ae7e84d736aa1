package dev.balboa.tensorflow.export;

import java.util.List;
import java.util.Map;

/**
 * A TensorFlow node.
 *
 * @param name its name
 * @param op its op
 * @param inputs the outputs that it reads
 * @param attributes each a DType, OpaqueType, Shape, Tensor, String, Boolean, Integer, Long, Float,
 *     long[] or FunctionData, or a List of types or shapes
 */
public record NodeData(
    String name, String op, List<String> inputs, Map<String, Object> attributes) {}
