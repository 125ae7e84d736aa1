package dev.balboa.internal.ops;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Concat;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/** What batching rules share. A stack has the tensor of each row along its axis 0. */
public final class Stacks {
  private Stacks() {}

  /** Returns the type and shape of one row. */
  public static Spec rowSpec(Mapped operand) {
    Shape shape = operand.value().shape();
    return new Spec(
        operand.value().dtype(), operand.hasRows() ? shape.slice(1, shape.rank()) : shape);
  }

  /** Returns the sizes of one row, in a list that the caller may change. */
  public static List<Size> rowSizes(Mapped operand) {
    List<Size> sizes = Sizes.of(operand.value());
    return operand.hasRows() ? sizes.subList(1, sizes.size()) : sizes;
  }

  /** Returns a stack for each operand. */
  public static Tensor[] all(Size count, Mapped... operands) {
    return Arrays.stream(operands).map(operand -> operand.stacked(count)).toArray(Tensor[]::new);
  }

  /** Marks an op's results as stacks. */
  public static Mapped[] rows(Tensor[] stacks) {
    return Arrays.stream(stacks).map(Mapped::rows).toArray(Mapped[]::new);
  }

  /** Returns an operand that decides the shape of a result, and so must be the same in all rows. */
  public static Tensor sharedSizes(String op, Mapped sizes) {
    if (sizes.hasRows()) {
      throw ragged(op);
    }
    return sizes.value();
  }

  /** Returns the refusal of a call whose result's shape would differ between rows. */
  public static IllegalArgumentException ragged(String op) {
    return new IllegalArgumentException(
        op
            + ": the result's shape depends on values that differ between the rows of a vmap, so the rows cannot be stacked. Keep the shape fixed, as where does, or use a loop.");
  }

  /** Returns an int64 vector with one more entry at the front. */
  public static Tensor prepend(Size first, Tensor vector) {
    return new Concat(0).call(Sizes.vector(List.of(first)), vector);
  }

  /** Returns the entries of an int64 vector, in a list that the caller may change. */
  public static List<Size> entries(Tensor vector) {
    List<Size> entries = new ArrayList<>();
    for (long i = 0; i < vector.size(0); i++) {
      entries.add(Size.of(vector.get(Index.at(i))));
    }
    return entries;
  }

  /** Returns operands that broadcast against each other as their rows do, with the rows first. */
  public static Tensor[] aligned(Mapped... operands) {
    int rank = Arrays.stream(operands).mapToInt(Stacks::rowRank).max().orElseThrow();
    return Arrays.stream(operands).map(operand -> aligned(operand, rank)).toArray(Tensor[]::new);
  }

  /** Gives the rows of a stack leading axes of size 1, up to a rank. */
  public static Tensor aligned(Mapped operand, int rank) {
    int missing = rank - rowRank(operand);
    if (!operand.hasRows() || missing == 0) {
      return operand.value();
    }
    List<Size> sizes = Sizes.of(operand.value());
    sizes.addAll(1, Collections.nCopies(missing, Size.of(1)));
    return Reshape.to(operand.value(), sizes);
  }

  /** Lays the rows of a stack end to end along one of their own axes. */
  public static Tensor join(Tensor stack, int axis) {
    Tensor moved = stack.moveAxis(0, axis);
    List<Size> sizes = Sizes.of(moved);
    Size count = sizes.remove(axis);
    sizes.set(axis, count.times(sizes.get(axis)));
    return Reshape.to(moved, sizes);
  }

  /** Undoes {@link #join}, given the length of one row along that axis. */
  public static Tensor split(Tensor joined, int axis, Size count, Size length) {
    List<Size> sizes = Sizes.of(joined);
    sizes.set(axis, length);
    sizes.add(axis, count);
    return Reshape.to(joined, sizes).moveAxis(axis, 0);
  }

  /** Batches a function of one row by the rules of the ops that it calls. */
  public static Mapped composed(Mapped[] inputs, Function<List<Tensor>, Tensor> row) {
    List<Tensor> stacks = Arrays.stream(inputs).filter(Mapped::hasRows).map(Mapped::value).toList();
    Function<List<Tensor>, Tensor> withShared =
        mapped -> {
          Iterator<Tensor> next = mapped.iterator();
          return row.apply(
              Arrays.stream(inputs).map(x -> x.hasRows() ? next.next() : x.value()).toList());
        };
    return Mapped.rows(Balboa.vmap(withShared).apply(stacks));
  }

  private static int rowRank(Mapped operand) {
    return operand.value().rank() - (operand.hasRows() ? 1 : 0);
  }
}
