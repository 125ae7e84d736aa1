package dev.balboa.internal.transform.listing;

import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Concat;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.indexing.InRange;
import dev.balboa.internal.ops.indexing.ResolveIndices;
import dev.balboa.internal.ops.indexing.Subscript;
import dev.balboa.internal.ops.indexing.Take;
import dev.balboa.internal.ops.reduction.ArgMinMax;
import dev.balboa.internal.ops.reduction.Cumulative;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.ops.reduction.SoftmaxOp;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.text.ArrayText;
import dev.balboa.internal.tensor.text.Words;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.internal.transform.listing.Outline.Operand;
import dev.balboa.internal.transform.trace.NamedValue;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Writes calls and small constants much as a program would. */
final class CallText {
  private static final int MOST_ELEMENTS = 6;
  private static final String NO_LIMIT = Long.toString(Long.MAX_VALUE);

  private CallText() {}

  /** Returns whether a constant can be written where it is used. */
  static boolean isShort(Dense constant) {
    return constant.rank() <= 1 && constant.shape().numElements() <= MOST_ELEMENTS;
  }

  /** Returns the elements of a short constant. */
  static String of(Dense constant) {
    List<String> elements =
        LongStream.range(0, constant.shape().numElements())
            .mapToObj(i -> ArrayText.format(constant.dtype(), new long[0], _ -> constant.bitsAt(i)))
            .toList();
    return constant.rank() == 0 ? elements.getFirst() : elements.toString();
  }

  /** Returns a call, with those of the op's settings that its result's type does not show. */
  static String of(Op op, List<Operand> operands) {
    if (op instanceof LoopOp loop) {
      return loop.name() + "(" + trips(loop, operands.getFirst().text()) + ")";
    }
    String settings = settings(op);
    return name(op)
        + "("
        + Words.list(operands)
        + (settings.isEmpty() ? "" : ", " + settings)
        + ")";
  }

  private static String trips(LoopOp loop, String limit) {
    return switch (loop.form().kind()) {
      case CONDITIONAL -> limit.equals(NO_LIMIT) ? "" : "limit=" + limit;
      case FORWARD -> "steps=" + limit;
      case BACKWARD -> "steps=" + limit + ", backward";
    };
  }

  /**
   * For their messages, these ops bear the name of the user's call that they are only a part of.
   */
  private static String name(Op op) {
    return switch (op) {
      case Reduce reduce when reduce.reducer().equals(Reducer.SUM) -> "sum";
      case RuntimeCheck _, EnsureShape _, InRange _ -> "check";
      case ResolveIndices _ -> "resolveIndex";
      case Broadcast _ -> "broadcastTo";
      case Take _ -> "take";
      case NamedValue _ -> "named";
      default -> op.name();
    };
  }

  private static String settings(Op op) {
    return switch (op) {
      case Reduce reduce -> "axes=" + Arrays.toString(Axes.marked(reduce.axes()));
      case Permute permute -> permute.order().toString();
      case Subscript subscript -> subscript.indices().toString();
      case Concat concat -> "axis=" + concat.axis();
      case Take take -> "axis=" + take.axis();
      case Cumulative cumulative -> "axis=" + cumulative.axis();
      case SoftmaxOp normalise -> "axis=" + normalise.axis();
      case ArgMinMax extreme -> "axis=" + extreme.axis();
      case NamedValue name -> Words.name(name.name());
      default -> "";
    };
  }
}
