package dev.balboa.tensorflow.export;

/** A type of TensorFlow's whose values are no arrays, as the value of an attribute. */
public enum OpaqueType {
  /** That of a list of tensors. */
  VARIANT
}
