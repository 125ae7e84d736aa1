package dev.balboa.tensorflow;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.List;

/**
 * A node of a loaded graph, as its {@link OpLoader} sees it. Files leave out attributes that have
 * their default value, so give the op's default wherever it has one. Each method throws an {@link
 * IllegalArgumentException} if the attribute is of another kind, or is absent and has no default.
 *
 * {@snippet :
 * boolean keepDims = node.bool("keep_dims", false);
 * String layout = node.choice("data_format", "NHWC", "NHWC", "NCHW");
 * }
 */
public sealed interface OpNode permits UserNode {
  /** Returns its name. */
  String name();

  /** Returns the name of its op. */
  String op();

  /** Returns how many data inputs it has. */
  int inputCount();

  /** Returns whether it has an attribute. */
  boolean has(String attribute);

  /** Returns a bool attribute. */
  boolean bool(String attribute);

  /** Returns a bool attribute, or its default. */
  boolean bool(String attribute, boolean orElse);

  /** Returns an int attribute. */
  long integer(String attribute);

  /** Returns an int attribute, or its default. */
  long integer(String attribute, long orElse);

  /** Returns a list(int) attribute. */
  long[] integers(String attribute);

  /** Returns a list(int) attribute, or its default. */
  long[] integers(String attribute, long[] orElse);

  /** Returns a float attribute. */
  float real(String attribute);

  /** Returns a float attribute, or its default. */
  float real(String attribute, float orElse);

  /** Returns a list(float) attribute. */
  float[] reals(String attribute);

  /** Returns a string attribute. */
  String string(String attribute);

  /** Returns a string attribute, or its default. */
  String string(String attribute, String orElse);

  /** Returns a list(string) attribute. */
  List<String> strings(String attribute);

  /**
   * Returns a string attribute that must be one of some values.
   *
   * @param orElse its default, or {@code ""} if it has none
   */
  String choice(String attribute, String orElse, String... supported);

  /** Returns a type attribute, and refuses a type that no tensor has, such as string. */
  DType type(String attribute);

  /** Returns a type attribute, or its default. */
  DType type(String attribute, DType orElse);

  /** Returns a shape attribute. */
  Shape shape(String attribute);

  /** Returns a shape attribute, or its default. */
  Shape shape(String attribute, Shape orElse);

  /** Returns a tensor attribute, which belongs to no scope. */
  Tensor tensor(String attribute);

  /** Returns the error to throw when a loader cannot honour an attribute's value. */
  IllegalArgumentException unsupported(String attribute);
}
