package dev.balboa.testing;

import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Trees;
import dev.balboa.tensorflow.ControlFlow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Runs a function's export in TensorFlow on tensors of any type, and loses no bit on the way. */
public final class Exported {
  private Exported() {}

  /** Traces a function with every size unknown, or with all known, and runs its export. */
  public static List<Tensor> run(
      Function<List<Tensor>, List<Tensor>> function, List<Tensor> inputs, boolean unknownSizes) {
    List<Tensor> placeholders = new ArrayList<>();
    for (Tensor input : inputs) {
      long[] sizes = input.shape().toArray();
      Arrays.fill(sizes, 0, unknownSizes ? sizes.length : 0, -1);
      placeholders.add(Balboa.placeholder("x" + placeholders.size(), FLOAT64, sizes));
    }
    List<DType> types = new ArrayList<>();
    Traced<List<Tensor>, List<Tensor>> traced =
        Balboa.trace(
            packed -> {
              List<Tensor> results =
                  function.apply(Trees.map((x, like) -> unpack(x, like.dtype()), packed, inputs));
              results.forEach(result -> types.add(result.dtype()));
              return results.stream().map(Exported::pack).toList();
            },
            placeholders);
    List<Tensor> results = new ArrayList<>();
    for (Values packed :
        Tf.inSession(
            TfSession.graphDef(traced, ControlFlow.FUNCTIONAL),
            traced.inputNames(),
            inputs.stream().map(Exported::pack).map(Values::of).toList(),
            traced.outputNames())) {
      results.add(
          unpack(Balboa.tensor(packed.data()).reshape(packed.shape()), types.get(results.size())));
    }
    return results;
  }

  /** {@link Values} holds doubles, so integers travel as their bits. */
  private static Tensor pack(Tensor x) {
    return x.dtype().isFloating() ? x.cast(FLOAT64) : x.cast(INT64).bitCast(FLOAT64);
  }

  private static Tensor unpack(Tensor x, DType type) {
    return (type.isFloating() ? x : x.bitCast(INT64)).cast(type);
  }
}
