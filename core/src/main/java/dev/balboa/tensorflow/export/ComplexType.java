package dev.balboa.tensorflow.export;

/** TensorFlow's complex types, which no tensor of ours has, as the value of an attribute. */
public enum ComplexType {
  /** Two float32 parts. */
  COMPLEX64,
  /** Two float64 parts. */
  COMPLEX128
}
