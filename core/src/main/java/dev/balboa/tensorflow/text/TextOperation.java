package dev.balboa.tensorflow.text;

import dev.balboa.GraphValue;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.relocated.proto.DataType;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What a node that reads or makes strings computes. */
@FunctionalInterface
public interface TextOperation {
  /** Returns the node's outputs, in order. */
  List<? extends GraphValue> apply(Operands in);

  /** The inputs of one execution of a node. */
  interface Operands {
    /** Returns how many there are. */
    int count();

    /** Returns one that holds numbers. */
    Tensor tensor(int position);

    /** Returns one that holds strings. */
    ByteStrings strings(int position);

    /** Returns one of some type. */
    default GraphValue value(int position, DataType type) {
      return type == DataType.DT_STRING ? strings(position) : tensor(position);
    }

    /** Returns a single integer. */
    default long number(int position) {
      return tensor(position).reshape().getLong();
    }

    /** Returns a single string. */
    default String string(int position) {
      return strings(position).single();
    }
  }

  /** Returns an operation with one output. */
  static TextOperation single(Function<Operands, GraphValue> function) {
    return in -> List.of(function.apply(in));
  }

  /** Returns an operation that changes each string of its first input. */
  static TextOperation each(UnaryOperator<String> function) {
    return single(in -> in.strings(0).map(function));
  }
}
