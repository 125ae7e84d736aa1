package dev.balboa;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.einsum;
import static dev.balboa.Balboa.interp;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT8;
import static dev.balboa.DType.UINT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A wrong call names the user's op and its operands, before any kernel runs. */
class ErrorsTest {
  private static final Tensor A = zeros(2, 3);

  record Wrong(Class<? extends Throwable> type, ThrowingCallable call, List<String> words) {
    @Override
    public String toString() {
      return words.toString();
    }
  }

  static List<Wrong> calls() {
    return List.of(
        shape(() -> A.add(arange(2)), "add", "float32 [2, 3]", "int64 [2]"),
        shape(() -> A.gt(zeros(4)), "gt", "3 and 4"),
        shape(() -> where(A.gt(0), A, zeros(2)), "where", "[2]"),
        shape(() -> A.matmul(A), "matmul", "Swap"),
        shape(() -> A.matmul(tensor(1f)), "matmul", "mul"),
        shape(() -> zeros(2, 1, 1).matmul(zeros(3, 1, 1)), "matmul", "[3, 1, 1]"),
        shape(() -> A.reshape(4, -1), "reshape", "[2, 3]"),
        shape(() -> A.reshape(-1, -1), "reshape", "one size"),
        shape(() -> A.squeeze(0), "squeeze", "axis 0"),
        shape(() -> A.broadcastTo(3, 3), "broadcastTo", "[3, 3]"),
        shape(() -> A.pad(new long[][] {{1, 1}}), "pad", "each axis"),
        shape(() -> A.pad(new long[][] {{0, 0}, {1, Long.MAX_VALUE}}), "pad", "overflow"),
        shape(() -> concat(List.of(A, zeros(2, 2)), 0), "concat", "[2, 2]"),
        shape(() -> zeros(0).max(), "max", "empty"),
        shape(() -> zeros(2, 0).argmax(1), "argmax", "empty"),
        shape(A::item, "item", "[2, 3]"),
        shape(() -> zeros(-1), "zeros", "negative"),
        shape(() -> zeros(1L << 40, 1L << 40), "too large"),
        shape(() -> zeros(FLOAT64, 1L << 61), "too large"),
        shape(() -> A.repeat(Long.MAX_VALUE, 0), "too large"),
        shape(() -> tensor(new int[][] {{1, 2}, {3}}), "ragged", "[1]"),
        shape(() -> A.get(tensor(true, false, true)), "get", "mask"),
        shape(() -> A.get("[0, 1], [0, 1, 2]"), "get", "broadcast"),
        shape(() -> A.at("0").set(zeros(2)), "set", "[3]"),
        shape(() -> einsum("ij,jk", A, A), "einsum", "label j"),
        shape(
            () -> Nn.conv2d(zeros(1, 4, 4, 3), zeros(3, 3, 2, 8), Padding.SAME),
            "conv2d",
            "3 channels"),
        shape(() -> Nn.maxPool2d(zeros(1, 1, 1, 1), 2), "maxPool2d", "larger"),
        argument(() -> tensor(new int[][] {{1}, null}), "null", "[1]"),
        argument(() -> tensor((float[]) null), "null"),
        argument(() -> tensor(new String[] {"1"}), "String[]"),
        argument(() -> A.add(null), "add", "null"),
        argument(() -> A.sum(0, -2), "sum", "twice"),
        argument(() -> A.permuteDims(0), "permuteDims", "each axis"),
        argument(() -> A.gt(0).neg(), "neg", "bool"),
        argument(() -> A.take(zeros(1), 0), "take", "integers"),
        argument(() -> A.get("..., ..."), "ellipsis"),
        argument(() -> A.get("?"), "a tensor for the ?"),
        argument(() -> A.get("[[0], [0, 1]]"), "same length"),
        argument(() -> A.bitwiseAnd(A), "bitwiseAnd", "float32"),
        argument(() -> arange(3).pow(-1), "pow", "negative"),
        argument(() -> arange(3).at("0").set(0.5), "set", "0.5"),
        argument(() -> arange(3).at("0").add(tensor(0.5)), "add", "float64"),
        argument(() -> A.quantile(50), "quantile", "between 0 and 1"),
        argument(() -> A.split(2, 1), "split", "equal parts"),
        argument(() -> tensor(-1, 2).bincount(), "bincount", "negative"),
        argument(() -> tensor(Float.NaN, 1f).histogram(3), "histogram", "range"),
        argument(() -> interp(A, tensor(1f, 0f), tensor(0f, 1f)), "interp", "ascending"),
        argument(() -> einsum("ij->k", A), "einsum", "ij->k"),
        argument(() -> einsum("i", A), "einsum", "[2, 3]"),
        argument(() -> ones().broadcastTo(1L << 32).toFloatArray(), "toFloatArray", "slices"),
        index(() -> A.mean(2), "mean", "axis 2", "-2 to 1"),
        index(() -> A.softmax(-3), "softmax", "axis -3"),
        index(() -> A.get("2"), "get", "index 2"),
        index(() -> A.get("0, 0, 0"), "get", "3 axes"),
        index(() -> A.get("[0], [3]"), "get", "index 3", "axis 1"),
        index(() -> A.get(Index.window(tensor(1), 2)), "[2, 3]"),
        index(() -> A.getDouble(0, 3), "index 3"),
        index(() -> A.take(tensor(0, -3), 0), "take", "index -3"),
        index(() -> A.take(tensor(-1L).cast(UINT64), 0), "take", "18446744073709551615"),
        index(() -> tensor(0, -1).oneHot(3), "oneHot", "index -1"));
  }

  @ParameterizedTest
  @MethodSource("calls")
  void isRefused(Wrong wrong) {
    assertThatThrownBy(wrong.call())
        .isInstanceOf(wrong.type())
        .hasMessageContainingAll(wrong.words().toArray(String[]::new));
  }

  @Test
  void aHugeShapeWithNoElementsCostsNothing() {
    Tensor empty = zeros(1L << 50, 0);
    assertThat(
            List.of(
                empty.cumulativeSum(1),
                empty.softmax(1),
                empty.sort(),
                empty.exp(),
                empty.argsort()))
        .allMatch(x -> x.shape().equals(empty.shape()));
  }

  @Test
  void anImpossibleAllocationNamesItsSizeAndLeavesTheLibraryWorking() {
    assertThatThrownBy(() -> zeros(INT8, 1L << 55))
        .isInstanceOf(OutOfMemoryError.class)
        .hasMessageContaining(Long.toString(1L << 55));
    assertThat(ones(10_000).sum().item()).isEqualTo(10_000);
  }

  private static Wrong shape(ThrowingCallable call, String... words) {
    return new Wrong(InvalidShapeException.class, call, List.of(words));
  }

  private static Wrong argument(ThrowingCallable call, String... words) {
    return new Wrong(IllegalArgumentException.class, call, List.of(words));
  }

  private static Wrong index(ThrowingCallable call, String... words) {
    return new Wrong(IndexOutOfBoundsException.class, call, List.of(words));
  }
}
