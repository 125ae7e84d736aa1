package dev.balboa.nn;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.nn.Padding.SAME;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.testing.Expect;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every op that oneDNN runs, and its gradients, on each kind of view. The expected values are those
 * of dense float64 copies, which never reach oneDNN.
 */
class NativeViewsTest {
  enum View {
    TRANSPOSED,
    LAST_AXES_SWAPPED,
    LATER_ROWS,
    INNER_BLOCK,
    EVERY_OTHER,
    REVERSED,
    ROWS_REVERSED,
    FIRST_AXIS_BROADCAST,
    LAST_AXIS_BROADCAST;

    /** Returns small whole numbers, whose sums are exact. */
    Tensor draw(Rng random, long[] sizes) {
      Function<long[], Tensor> whole = s -> random.integers(-3, 4, Shape.of(s)).cast(FLOAT32);
      Tensor dense = whole.apply(sizes);
      int swapped = Math.max(0, sizes.length - 2);
      return switch (this) {
        case TRANSPOSED -> dense.transpose().copy().transpose();
        case LAST_AXES_SWAPPED -> dense.swapAxes(swapped, -1).copy().swapAxes(swapped, -1);
        case LATER_ROWS -> {
          long[] taller = sizes.clone();
          taller[0]++;
          yield whole.apply(taller).get("1:");
        }
        case INNER_BLOCK ->
            whole.apply(Arrays.stream(sizes).map(n -> n + 2).toArray()).get(each("1:-1", sizes));
        case EVERY_OTHER ->
            whole.apply(Arrays.stream(sizes).map(n -> n * 2).toArray()).get(each("::2", sizes));
        case REVERSED -> dense.get(each("::-1", sizes));
        case ROWS_REVERSED -> dense.flip(swapped);
        case FIRST_AXIS_BROADCAST -> dense.get("-1:").broadcastTo(sizes);
        case LAST_AXIS_BROADCAST -> dense.get("..., -1:").broadcastTo(sizes);
      };
    }

    private static String each(String slice, long[] sizes) {
      return String.join(", ", Collections.nCopies(sizes.length, slice));
    }
  }

  record Call(String name, Function<List<Tensor>, Tensor> op, List<Shape> operands) {
    Call(String name, Function<List<Tensor>, Tensor> op, Shape... operands) {
      this(name, op, List.of(operands));
    }

    /** Takes the operands and then the result's gradient. Gives their gradients and the result. */
    List<Tensor> passes(List<Tensor> inputs) {
      List<Tensor> own = inputs.subList(0, operands.size());
      List<Tensor> results =
          new ArrayList<>(grad(p -> op.apply(p).mul(inputs.getLast()).sum(), own));
      results.add(op.apply(own));
      return results;
    }

    @Override
    public String toString() {
      return name;
    }
  }

  /** Tensors of over 4 KB are read where they lie, and smaller ones from a copy. */
  static List<Call> calls() {
    Function<List<Tensor>, Tensor> matmul = x -> x.get(0).matmul(x.get(1));
    ConvOptions strided = ConvOptions.of(SAME).strides(2);
    PoolOptions window = PoolOptions.of(3).strides(2).padding(SAME);
    Shape images = Shape.of(2, 8, 8, 9);
    return List.of(
        new Call("matmul", matmul, Shape.of(37, 33), Shape.of(33, 35)),
        new Call("small matmul", matmul, Shape.of(3, 5), Shape.of(5, 2)),
        new Call("stacks", matmul, Shape.of(2, 1, 17, 33), Shape.of(3, 33, 11)),
        new Call("stack by matrix", matmul, Shape.of(3, 17, 33), Shape.of(33, 11)),
        new Call(
            "linear, relu",
            x -> Nn.linear(x.get(0), x.get(1), x.get(2)).relu(),
            Shape.of(37, 33),
            Shape.of(33, 35),
            Shape.of(35)),
        new Call(
            "conv2d, bias",
            x -> Nn.conv2d(x.get(0), x.get(1), SAME).add(x.get(2)),
            images,
            Shape.of(3, 3, 9, 16),
            Shape.of(16)),
        new Call(
            "convTranspose1d",
            x -> Nn.convTranspose1d(x.get(0), x.get(1), strided),
            Shape.of(2, 70, 8),
            Shape.of(3, 5, 8)),
        new Call("maxPool2d", x -> Nn.maxPool2d(x.get(0), window), images),
        new Call("avgPool2d", x -> Nn.avgPool2d(x.get(0), window), images),
        new Call(
            "layerNorm",
            x -> Norms.layerNorm(x.get(0), x.get(1), x.get(2), 1),
            Shape.of(3, 11, 37),
            Shape.of(37),
            Shape.of(37)),
        new Call(
            "rmsNorm", x -> Norms.rmsNorm(x.get(0), x.get(1)), Shape.of(2, 1030), Shape.of(1030)));
  }

  @ParameterizedTest
  @MethodSource("calls")
  void viewsGiveWhatDenseCopiesGive(Call call) {
    Rng random = rng(1);
    Function<List<Tensor>, List<Tensor>> compiled = jit(call::passes);
    View[] views = View.values();
    for (int first = 0; first < views.length; first++) {
      List<Tensor> inputs = new ArrayList<>();
      for (Shape shape : call.operands()) {
        inputs.add(views[(first + 2 * inputs.size()) % views.length].draw(random, shape.toArray()));
      }
      inputs.add(views[first].draw(random, call.op().apply(inputs).shape().toArray()));
      List<Tensor> expected = call.passes(Trees.map(x -> x.cast(FLOAT64).copy(), inputs));
      assertClose(expected, call.passes(inputs), "eager from " + views[first]);
      assertClose(expected, compiled.apply(inputs), "compiled from " + views[first]);
    }
  }

  private static void assertClose(List<Tensor> expected, List<Tensor> actual, String context) {
    IntStream.range(0, expected.size())
        .forEach(i -> Expect.close(expected.get(i).cast(FLOAT32), actual.get(i), context));
  }
}
