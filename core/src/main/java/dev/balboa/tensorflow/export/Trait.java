package dev.balboa.tensorflow.export;

import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.DType;
import dev.balboa.internal.tensor.Dense;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;

/** Something that is known of a port's values, and lets a form write fewer or narrower nodes. */
enum Trait {
  /** Integers that are worked out from sizes and small constants, and so fit int32. */
  SIZE,
  /** Integers of which none is below 0, so that as indices they need no wrap. */
  NOT_NEGATIVE,
  /** Float64 that is there only for its {@link GuardDigits}. */
  GUARD_DIGITS;

  /** Arithmetic on a size and a constant up to this is not expected to leave int32. */
  private static final long LARGEST_SIZE_CONSTANT = 1 << 16;

  /** Returns the traits of a node's result. */
  static Set<Trait> of(String op, List<Port> inputs, Map<String, Object> attributes, DType type) {
    if (type != INT32 && type != INT64) {
      return Set.of();
    } else if (attributes.get("value") instanceof Dense value) {
      return ofConstant(value);
    }
    return switch (op) {
      case "Shape", "Size" -> Set.of(SIZE, NOT_NEGATIVE);
      case "ArgMax", "ArgMin", "Where", "LowerBound", "UpperBound" -> Set.of(NOT_NEGATIVE);
      case "Cast" -> ofCast(inputs.getFirst(), type);
      case "StridedSlice", "ExpandDims", "Reshape", "Squeeze" -> inputs.getFirst().origin().traits;
      case "Slice", "Transpose", "GatherV2", "Tile", "BroadcastTo" ->
          setOf(false, inputs.getFirst().has(NOT_NEGATIVE));
      case "AddV2", "Mul", "FloorDiv", "Minimum", "Pack", "ConcatV2", "Range" ->
          setOf(all(inputs, SIZE), all(inputs, NOT_NEGATIVE));
      case "Maximum" ->
          setOf(all(inputs, SIZE), inputs.stream().anyMatch(input -> input.has(NOT_NEGATIVE)));
      case "FloorMod" -> setOf(all(inputs, SIZE), inputs.getLast().has(NOT_NEGATIVE));
      case "Sub" -> setOf(all(inputs, SIZE), false);
      default -> Set.of();
    };
  }

  private static Set<Trait> ofConstant(Dense value) {
    LongSummaryStatistics range = Arrays.stream(value.toLongArray()).summaryStatistics();
    return setOf(
        range.getMin() >= -LARGEST_SIZE_CONSTANT && range.getMax() <= LARGEST_SIZE_CONSTANT,
        range.getMin() >= 0);
  }

  private static Set<Trait> ofCast(Port input, DType type) {
    boolean hasNoSign =
        input.dtype() == BOOL
            || (input.dtype().isUnsigned() && input.dtype().byteSize() < type.byteSize());
    boolean cannotWrap = input.has(SIZE) || input.dtype().byteSize() <= type.byteSize();
    return setOf(input.has(SIZE), hasNoSign || (input.has(NOT_NEGATIVE) && cannotWrap));
  }

  private static boolean all(List<Port> inputs, Trait trait) {
    return inputs.stream().allMatch(input -> input.has(trait));
  }

  private static Set<Trait> setOf(boolean isSize, boolean isNotNegative) {
    if (isSize) {
      return isNotNegative ? Set.of(SIZE, NOT_NEGATIVE) : Set.of(SIZE);
    }
    return isNotNegative ? Set.of(NOT_NEGATIVE) : Set.of();
  }
}
