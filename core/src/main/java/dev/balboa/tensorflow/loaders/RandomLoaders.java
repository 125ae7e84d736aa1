package dev.balboa.tensorflow.loaders;

import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.UINT32;
import static dev.balboa.DType.UINT64;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Side;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.random.Distribution;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.random.Distributions;
import dev.balboa.internal.ops.random.RandomDraw;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Loads random ops. The stateless ones give TensorFlow's numbers. So does the first run of any
 * other that has a seed, but for a shuffle.
 */
final class RandomLoaders {
  private static final int PHILOX = 1;
  private static final int ANY_ALGORITHM = 3;

  /** The key under which TensorFlow scrambles the seed of a stateless op. */
  private static final long SCRAMBLING_KEY = 0x02461e29_3ec8f720L;

  /**
   * What a node's second seed grows by with each run. Neighbouring nodes have neighbouring seeds,
   * so with a small step they would repeat each other's numbers.
   */
  private static final long RUN_STEP = 0x9e3779b9_7f4a7c15L;

  /**
   * Makes numbers from a {@link RandomDraw}'s state and int64 sizes, and all of the node's inputs.
   */
  private interface Sampler {
    Tensor draw(Tensor state, Tensor sizes, List<Tensor> inputs);
  }

  private RandomLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "StatelessRandomGetAlg" -> _ -> _ -> List.of(Balboa.tensor(PHILOX));
      case "StatelessRandomGetKeyCounter" -> _ -> in -> keyAndCounter(in.getFirst()).subList(0, 2);
      case "StatelessRandomGetKeyCounterAlg" -> _ -> in -> keyAndCounter(in.getFirst());
      case "Multinomial" -> node -> categorical(node, source(node));
      case "StatelessMultinomial" -> node -> categorical(node, in -> scrambled(in.get(2)));
      case "StatelessRandomGammaV2" ->
          _ ->
              Operation.single(
                  in -> GammaDraws.of(scrambled(in.get(1)), in.getFirst(), in.getLast()));
      case "StatelessRandomGammaV3" ->
          node ->
              Operation.single(in ->
                  GammaDraws.of(
                      state(node.op(), in.get(1), in.get(2), in.get(3)),
                      in.getFirst(),
                      in.getLast()));
      case "RandomShuffle" -> node -> shuffle(source(node));
      case "RandomUniform",
          "RandomUniformInt",
          "RandomStandardNormal",
          "TruncatedNormal",
          "StatelessRandomUniform",
          "StatelessRandomUniformInt",
          "StatelessRandomUniformFullInt",
          "StatelessRandomNormal",
          "StatelessTruncatedNormal",
          "StatelessRandomUniformV2",
          "StatelessRandomUniformIntV2",
          "StatelessRandomUniformFullIntV2",
          "StatelessRandomNormalV2",
          "StatelessTruncatedNormalV2" ->
          node -> draw(node);
      default -> null;
    };
  }

  private static Operation draw(NodeView node) {
    Function<List<Tensor>, Tensor> source = source(node);
    Sampler sampler = sampler(node);
    return Operation.single(
        in -> sampler.draw(source.apply(in), Sizes.checked(node.op(), in.getFirst()), in));
  }

  /** Returns how a node gets the state for a run from its inputs. */
  private static Function<List<Tensor>, Tensor> source(NodeView node) {
    if (node.op().startsWith("Stateless")) {
      return node.op().endsWith("V2")
          ? in -> state(node.op(), in.get(1), in.get(2), in.get(3))
          : in -> scrambled(in.get(1));
    }
    long key = node.integer("seed", 0);
    long draw = node.integer("seed2", 0);
    boolean isSeeded = key != 0 || draw != 0;
    Tensor first = Sizes.vector(isSeeded ? key : ThreadLocalRandom.current().nextLong(), draw);
    VariableCell cell = VariableCell.of("rng", VariableCell.Role.GENERATOR, first);
    return _ -> cell.getAndUpdate(node.op(), now -> now.add(Sizes.vector(0, RUN_STEP)));
  }

  private static Tensor state(String op, Tensor key, Tensor counter, Tensor algorithm) {
    Tensor isPhilox = algorithm.eq(PHILOX).logicalOr(algorithm.eq(ANY_ALGORITHM));
    Layers.shaped("key", key, Shape.vector(1));
    Layers.shaped("counter", counter, Shape.unknown(1));
    Tensor state = Balboa.concat(List.of(key, counter.take(Sizes.vector(1, 0), 0)), 0).cast(INT64);
    return RuntimeCheck.that(op, isPhilox, "the algorithm must be Philox", state);
  }

  private static Tensor scrambled(Tensor seed) {
    Tensor counter = Layers.shaped("seed", seed, Shape.vector(2)).cast(INT64).flip(0);
    return RandomDraw.states(
        Balboa.concat(List.of(Sizes.vector(SCRAMBLING_KEY), counter), 0), List.of());
  }

  private static List<Tensor> keyAndCounter(Tensor seed) {
    Tensor state = scrambled(seed);
    Tensor counter = state.mul(Sizes.vector(0, 1));
    return List.of(state.get(":1").cast(UINT64), counter.cast(UINT64), Balboa.tensor(PHILOX));
  }

  private static Sampler sampler(NodeView node) {
    String op = node.op();
    if (op.contains("FullInt")) {
      DType type = node.type("dtype", UINT64);
      return (state, sizes, _) -> bits(type, state, sizes).cast(type);
    }
    if (op.contains("Int")) {
      return (state, sizes, in) -> between(op, in.get(in.size() - 2), in.getLast(), state, sizes);
    }
    DType type = node.type("dtype", FLOAT32);
    if (!type.isFloating()) {
      throw node.unsupported("dtype");
    }
    if (op.contains("Uniform")) {
      return (state, sizes, _) -> uniform(type, state, sizes);
    }
    Distribution kind =
        op.contains("Truncated") ? Distribution.TRUNCATED_NORMAL : Distribution.NORMAL;
    return (state, sizes, _) ->
        new RandomDraw(kind, Types.working(type)).call(state, sizes).cast(type);
  }

  private static Tensor uniform(DType type, Tensor state, Tensor sizes) {
    if (Types.working(type) == type) {
      return new RandomDraw(Distribution.UNIFORM, type).call(state, sizes);
    }
    // Rounding a float32 could give 1.
    long steps = Math.round(1 / type.finfo().eps());
    return bits(INT32, state, sizes).bitwiseAnd(steps - 1).cast(type).div(steps);
  }

  private static Tensor between(String op, Tensor low, Tensor high, Tensor state, Tensor sizes) {
    Layers.shaped("lower bound", low, Shape.scalar());
    Layers.shaped("upper bound", high, Shape.scalar());
    Tensor holds = low.lt(high).logicalOr(sizes.eq(0).any());
    Tensor span = RuntimeCheck.that(op, holds, "the bounds leave no number", high.sub(low));
    Tensor bits = bits(low.dtype(), state, sizes);
    return bits.remainder(span.cast(bits.dtype()).maximum(1)).cast(low.dtype()).add(low);
  }

  /** Draws unsigned numbers as wide as a type. */
  private static Tensor bits(DType type, Tensor state, Tensor sizes) {
    boolean isLong = type.byteSize() == Long.BYTES;
    Tensor words = new RandomDraw(Distribution.BITS, isLong ? INT64 : INT32).call(state, sizes);
    return words.cast(isLong ? UINT64 : UINT32);
  }

  private static Operation shuffle(Function<List<Tensor>, Tensor> source) {
    return Operation.unary(x -> {
      Distributions random = new Distributions(source.apply(List.of()));
      return x.rank() == 0 ? x : x.take(random.permutation(Size.of(x, 0)), 0);
    });
  }

  /** A logit that is not finite rules its class out. */
  private static Operation categorical(NodeView node, Function<List<Tensor>, Tensor> source) {
    DType type = node.type("output_dtype", INT64);
    return Operation.single(in -> {
      Tensor given = Inputs.ranked(in.getFirst(), 2, 2).cast(FLOAT64);
      Tensor logits = Balboa.where(given.isFinite(), given, Double.NEGATIVE_INFINITY);
      Tensor sums = logits.softmax(1).cumulativeSum(1);
      Tensor draws =
          uniform(
              FLOAT64,
              source.apply(in),
              Sizes.vector(List.of(Size.of(logits, 0), Inputs.count(node.op(), in.get(1)))));
      return Balboa.vmap(
              (List<Tensor> row) -> row.getFirst().searchSorted(row.getLast(), Side.RIGHT))
          .apply(List.of(sums, draws.mul(sums.get(":, -1:"))))
          .cast(type);
    });
  }
}
