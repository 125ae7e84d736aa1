package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;

import dev.balboa.Balboa;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.nn.Activations;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.PrimitiveIterator;
import java.util.function.BiFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One direction of a plain recurrent layer, a GRU or an LSTM. */
final class RecurrentOps {
  private final Call call;
  private final int direction;
  private final Tensor recurrence;
  private final Tensor recurrentBias;
  private final List<UnaryOperator<Tensor>> activations;

  private RecurrentOps(Call call, int direction) {
    this.call = call;
    this.direction = direction;
    this.recurrence = Shapes.laidOut(call.input(2).get(direction).transpose());
    this.recurrentBias =
        call.has(3)
            ? call.input(3).get(direction).split(2, 0).get(1)
            : zeros(recurrence.dtype(), recurrence.size(1));
    this.activations = activations();
  }

  static @Nullable Operator find(String op) {
    return List.of("RNN", "GRU", "LSTM").contains(op) ? RecurrentOps::layer : null;
  }

  private static List<Tensor> layer(Call call) {
    List<List<Tensor>> directions =
        switch (call.text("direction", "forward")) {
          case "forward" -> List.of(new RecurrentOps(call, 0).run(false));
          case "reverse" -> List.of(new RecurrentOps(call, 0).run(true));
          case "bidirectional" ->
              List.of(new RecurrentOps(call, 0).run(false), new RecurrentOps(call, 1).run(true));
          default -> throw call.unsupported("direction");
        };
    List<Tensor> results = new ArrayList<>();
    for (int i = 0; i < directions.getFirst().size(); i++) {
      int output = i;
      Tensor joined = stack(directions.stream().map(each -> each.get(output)).toList(), -3);
      results.add(call.flag("layout") ? joined.moveAxis(-2, 0) : joined);
    }
    return results;
  }

  /** Returns the hidden state at each step, and then the last state. */
  private List<Tensor> run(boolean backwards) {
    Tensor x = batchSecond(Inputs.ranked(call.x(), 3, 3));
    Tensor projected = x.matmul(call.input(1).get(direction).transpose());
    projected =
        call.has(3)
            ? projected.add(call.input(3).get(direction).split(2, 0).getFirst())
            : projected;
    List<Tensor> start =
        call.node().op().equals("LSTM")
            ? List.of(initial(5, x), initial(6, x))
            : List.of(initial(5, x));
    List<Tensor> rows =
        Stream.of(projected, Iota.of(Size.of(x, 0)))
            .map(each -> backwards ? each.flip(0) : each)
            .toList();
    Scanned<List<Tensor>, Tensor> all = Balboa.scan(this::maskedStep, start, rows);
    return Stream.concat(
            Stream.of(backwards ? all.output().flip(0) : all.output()), all.state().stream())
        .toList();
  }

  private Tensor batchSecond(Tensor x) {
    return call.flag("layout") ? x.swapAxes(0, 1) : x;
  }

  private Tensor initial(int input, Tensor x) {
    return call.has(input)
        ? batchSecond(call.input(input)).get(direction)
        : zeros(x.dtype(), Sizes.vector(List.of(Size.of(x, 1), Size.of(recurrence, 0))));
  }

  /** Past the end of its sequence a state stays as it is, and the output is zero. */
  private Scanned<List<Tensor>, Tensor> maskedStep(List<Tensor> state, List<Tensor> row) {
    List<Tensor> next =
        switch (call.node().op()) {
          case "LSTM" -> lstm(row.getFirst(), state.get(0), state.get(1));
          case "GRU" -> List.of(gru(row.getFirst(), state.getFirst()));
          default -> List.of(activate(0, row.getFirst().add(recurrent(state.getFirst()))));
        };
    if (!call.has(4)) {
      return new Scanned<>(next, next.getFirst());
    }
    Tensor isLive = row.get(1).lt(call.input(4)).expandDims(1);
    return new Scanned<>(
        IntStream.range(0, next.size())
            .mapToObj(i -> where(isLive, next.get(i), state.get(i)))
            .toList(),
        where(isLive, next.getFirst(), 0));
  }

  private Tensor recurrent(Tensor hidden) {
    return hidden.matmul(recurrence).add(recurrentBias);
  }

  /** The gates are input, output, forget and cell. */
  private List<Tensor> lstm(Tensor projected, Tensor hidden, Tensor cell) {
    List<Tensor> gates = projected.add(recurrent(hidden)).split(4, 1);
    Tensor input = activate(0, peeping(gates, 0, cell));
    Tensor forget =
        call.flag("input_forget") ? sub(1, input) : activate(0, peeping(gates, 2, cell));
    Tensor next = forget.mul(cell).add(input.mul(activate(1, gates.get(3))));
    return List.of(activate(0, peeping(gates, 1, next)).mul(activations.get(2).apply(next)), next);
  }

  private Tensor peeping(List<Tensor> gates, int gate, Tensor cell) {
    return call.has(7)
        ? gates.get(gate).add(cell.mul(call.input(7).get(direction).split(3, 0).get(gate)))
        : gates.get(gate);
  }

  /** The gates are update, reset and hidden. */
  private Tensor gru(Tensor projected, Tensor hidden) {
    List<Tensor> fresh = projected.split(3, 1);
    List<Tensor> old = recurrent(hidden).split(3, 1);
    Tensor update = activate(0, fresh.get(0).add(old.get(0)));
    Tensor reset = activate(0, fresh.get(1).add(old.get(1)));
    Tensor kept =
        call.flag("linear_before_reset")
            ? reset.mul(old.get(2))
            : reset
                .mul(hidden)
                .matmul(recurrence.split(3, 1).get(2))
                .add(recurrentBias.split(3, 0).get(2));
    return sub(1, update).mul(activate(1, fresh.get(2).add(kept))).add(update.mul(hidden));
  }

  private Tensor activate(int which, Tensor x) {
    double bound = call.real("clip", 0);
    return activations.get(which).apply(call.has("clip") ? x.clip(-bound, bound) : x);
  }

  /** The parameters are used up in order, by the functions that take them. */
  private List<UnaryOperator<Tensor>> activations() {
    List<String> usual =
        switch (call.node().op()) {
          case "LSTM" -> List.of("Sigmoid", "Tanh", "Tanh");
          case "GRU" -> List.of("Sigmoid", "Tanh");
          default -> List.of("Tanh");
        };
    List<String> names =
        call.has("activations") ? List.of(call.get("activations", String[].class)) : usual;
    DoubleUnaryOperator alpha = parameters("activation_alpha");
    DoubleUnaryOperator beta = parameters("activation_beta");
    List<UnaryOperator<Tensor>> functions = new ArrayList<>();
    names.forEach(name -> functions.add(activation(name, alpha, beta)));
    int first = call.has("activations") ? direction * usual.size() : 0;
    return functions.subList(first, first + usual.size());
  }

  /** Returns what gives the next parameter, or its argument once there is none left. */
  private DoubleUnaryOperator parameters(String attribute) {
    PrimitiveIterator.OfDouble given =
        (call.has(attribute)
                ? Arrays.stream(call.get(attribute, double[].class))
                : DoubleStream.empty())
            .iterator();
    return orElse -> given.hasNext() ? given.nextDouble() : orElse;
  }

  private static UnaryOperator<Tensor> activation(
      String name, DoubleUnaryOperator alpha, DoubleUnaryOperator beta) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "sigmoid" -> Tensor::sigmoid;
      case "tanh" -> Tensor::tanh;
      case "relu" -> Tensor::relu;
      case "softsign" -> Activations::softsign;
      case "softplus" -> Activations::softplus;
      case "leakyrelu" -> with(alpha.applyAsDouble(0.01), Activations::leakyRelu);
      case "elu" -> with(alpha.applyAsDouble(1), Activations::elu);
      case "thresholdedrelu" ->
          with(alpha.applyAsDouble(1), (x, least) -> where(x.gt(least), x, 0));
      case "affine" -> affine(alpha.applyAsDouble(1), beta.applyAsDouble(0));
      case "hardsigmoid" ->
          affine(alpha.applyAsDouble(0.2), beta.applyAsDouble(0.5)).andThen(x -> x.clip(0, 1))
              ::apply;
      case "scaledtanh" ->
          affine(beta.applyAsDouble(1), 0)
                  .andThen(Tensor::tanh)
                  .andThen(affine(alpha.applyAsDouble(1), 0))
              ::apply;
      default ->
          throw new IllegalArgumentException("the activation %s is not supported.".formatted(name));
    };
  }

  private static UnaryOperator<Tensor> with(
      double parameter, BiFunction<Tensor, Double, Tensor> function) {
    return x -> function.apply(x, parameter);
  }

  private static UnaryOperator<Tensor> affine(double slope, double offset) {
    return x -> x.mul(slope).add(offset);
  }
}
