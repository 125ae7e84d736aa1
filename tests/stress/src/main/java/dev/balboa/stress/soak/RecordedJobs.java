package dev.balboa.stress.soak;

import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.stress.soak.SoakMatrix.size;

import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.graph.Graph;
import dev.balboa.tensorflow.ControlFlow;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/** Jobs on compiled functions and graphs, some new each time and some shared by all threads. */
final class RecordedJobs {
  private static final int WIDTH = 96;
  private static final int HALVINGS = 3;

  private record Step(UnaryOperator<Tensor> onTensor, DoubleUnaryOperator onDouble) {}

  /** None leaves the range from -1 to 1 or enlarges an error. */
  private static final List<Step> STEPS =
      List.of(
          new Step(Tensor::tanh, Math::tanh),
          new Step(Tensor::abs, Math::abs),
          new Step(Tensor::neg, x -> -x),
          new Step(Tensor::sigmoid, x -> 1 / (1 + Math.exp(-x))),
          new Step(x -> x.square().mul(0.5), x -> x * x / 2));

  private record State(Tensor trips, Tensor value) {}

  private final SoakMatrix weights = SoakMatrix.draw(new SplittableRandom(0), WIDTH, WIDTH);
  private final Traced<Tensor, Tensor> traced = traceModel();
  private final List<Function<Tensor, Tensor>> shared =
      List.of(
          jit(this::model),
          traced,
          loadedBack(traced, ControlFlow.FUNCTIONAL),
          loadedBack(traced, ControlFlow.DATAFLOW));
  private final Function<Tensor, Tensor> slope =
      jit(grad((Tensor x) -> x.matmul(weights.tensor).tanh().sum()));

  void sharedModel(RandomGenerator random) {
    checkModel(random, shared.get(random.nextInt(shared.size())));
  }

  void newGraph(RandomGenerator random) {
    ControlFlow form = random.nextBoolean() ? ControlFlow.FUNCTIONAL : ControlFlow.DATAFLOW;
    checkModel(random, loadedBack(traceModel(), form));
  }

  void sharedGradient(RandomGenerator random) {
    SoakMatrix x = SoakMatrix.draw(random, size(random, 1000), WIDTH);
    int row = random.nextInt(x.rows);
    double[] slopes = new double[WIDTH];
    for (int k = 0; k < WIDTH; k++) {
      slopes[k] = Math.pow(Math.cosh(x.times(weights, row, k)), -2);
    }
    SoakCheck.matrix(
        slope.apply(x.tensor).get(row + ", None"),
        1,
        WIDTH,
        WIDTH,
        (_, j) -> SoakCheck.sum(WIDTH, k -> slopes[k] * weights.get(j, k)));
  }

  /** Compiles a chain of random steps with a new constant, so that new loops are generated. */
  static void newFormula(RandomGenerator random) {
    double scale = (float) random.nextDouble();
    List<Step> steps = random.ints(size(random, 6), 0, STEPS.size()).mapToObj(STEPS::get).toList();
    Function<Tensor, Tensor> chain = x -> x.mul(scale);
    DoubleUnaryOperator plain = x -> x * scale;
    for (Step step : steps) {
      chain = chain.andThen(step.onTensor());
      plain = plain.andThen(step.onDouble());
    }
    DoubleUnaryOperator expected = plain;
    SoakMatrix a = SoakMatrix.draw(random, size(random, 500), size(random, 500));
    Tensor result = jit(chain).apply(a.tensor);
    SoakCheck.matrix(result, a.rows, a.columns, 1, (i, j) -> expected.applyAsDouble(a.get(i, j)));
  }

  private Tensor model(Tensor x) {
    Tensor hidden = x.matmul(weights.tensor).relu();
    State halved =
        whileLoop(
            s -> s.trips().lt(HALVINGS),
            s -> new State(s.trips().add(1), s.value().mul(0.5)),
            new State(tensor(0), hidden));
    return cond(x.get("0, 0").gt(0), halved::value, () -> halved.value().neg());
  }

  private void checkModel(RandomGenerator random, Function<Tensor, Tensor> model) {
    SoakMatrix x = SoakMatrix.draw(random, size(random, 3000), WIDTH);
    double scale = Math.scalb(x.get(0, 0) > 0 ? 1.0 : -1.0, -HALVINGS);
    SoakCheck.matrix(
        model.apply(x.tensor),
        x.rows,
        WIDTH,
        1,
        (i, j) -> scale * Math.max(0, x.times(weights, i, j)));
  }

  private Traced<Tensor, Tensor> traceModel() {
    return trace(this::model, placeholder("x", FLOAT32, -1, WIDTH));
  }

  private static Function<Tensor, Tensor> loadedBack(
      Traced<Tensor, Tensor> traced, ControlFlow form) {
    try {
      Graph graph = GraphFiles.read(GraphFiles.toBytes(traced.graph(), form));
      return x -> graph.run(Map.of("x:0", x), traced.outputNames()).getFirst();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
