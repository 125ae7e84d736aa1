package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.where;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.norm.Channels;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Loads the ops that round floats to evenly spaced levels, and their gradients. The range is first
 * shifted so that 0 is a level. The float32 steps are TensorFlow's, since they decide ties.
 */
final class FakeQuantLoaders {
  /** The distance between levels, and the lowest and highest of them. */
  private record Levels(Tensor step, Tensor low, Tensor high) {}

  private final int firstLevel;
  private final int lastLevel;
  private final boolean isPerChannel;

  /** Whether the range is in attributes. */
  private final boolean hasFixedRange;

  private FakeQuantLoaders(NodeView node) {
    long bits = node.integer("num_bits", 8);
    if (bits < 2 || bits > 16) {
      throw node.unsupported("num_bits");
    }
    this.firstLevel = node.bool("narrow_range", false) ? 1 : 0;
    this.lastLevel = (1 << bits) - 1;
    this.isPerChannel = node.op().contains("PerChannel");
    this.hasFixedRange = node.op().contains("Args");
  }

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "FakeQuantWithMinMaxArgs",
          "FakeQuantWithMinMaxVars",
          "FakeQuantWithMinMaxVarsPerChannel",
          "FakeQuantWithMinMaxArgsGradient",
          "FakeQuantWithMinMaxVarsGradient",
          "FakeQuantWithMinMaxVarsPerChannelGradient" ->
          FakeQuantLoaders::load;
      default -> null;
    };
  }

  private static Operation load(NodeView node) {
    FakeQuantLoaders of = new FakeQuantLoaders(node);
    boolean isGradient = node.op().endsWith("Gradient");
    if (!of.hasFixedRange) {
      return isGradient
          ? in -> of.gradients(in.get(0), in.get(1), in.get(2), in.get(3))
          : Operation.single(in -> of.round(in.get(0), in.get(1), in.get(2)));
    }
    float min = node.real("min", -6);
    float max = node.real("max", 6);
    if (!(min < max)) {
      throw node.unsupported("max");
    }
    return isGradient
        ? Operation.binary(
            (g, x) -> of.gradients(g, x, Balboa.tensor(min), Balboa.tensor(max)).getFirst())
        : Operation.unary(x -> of.round(x, Balboa.tensor(min), Balboa.tensor(max)));
  }

  private Tensor round(Tensor x, Tensor min, Tensor max) {
    Levels levels = levels(x, min, max);
    Tensor span = max.sub(min);
    Tensor perUnit = Balboa.div(lastLevel - firstLevel, span);
    Tensor zero = levels.low().neg().mul(perUnit).add(0.5).floor();
    Tensor above = x.minimum(levels.high()).maximum(levels.low()).sub(levels.low());
    // Float64 stands in for a fused multiply-add.
    Tensor steps =
        hasFixedRange || isPerChannel
            ? above.cast(DType.FLOAT64).mul(perUnit).sub(zero).cast(DType.FLOAT32)
            : above.div(levels.step()).sub(zero);
    Tensor rounded = steps.add(0.5).floor().mul(levels.step());
    // As in TensorFlow, the gradient passes straight through the rounding.
    Tensor source = where(x.lt(levels.low()), min, where(x.gt(levels.high()), max, x));
    return stopGradient(where(isUnset(min, max), 0, rounded))
        .add(where(source.isFinite(), source.sub(stopGradient(source)), 0));
  }

  private List<Tensor> gradients(Tensor upstream, Tensor x, Tensor min, Tensor max) {
    Layers.shaped("gradient", upstream, x.shape());
    Levels levels = levels(x, min, max);
    Tensor inside = x.ge(levels.low()).logicalAnd(x.le(levels.high()));
    return List.of(
        where(inside.logicalOr(isUnset(min, max)), upstream, 0),
        total(where(x.lt(levels.low()), upstream, 0)),
        total(where(x.gt(levels.high()), upstream, 0)));
  }

  private Tensor total(Tensor x) {
    if (!isPerChannel) {
      return x.sum();
    }
    return x.rank() == 1 ? x : x.sum(Channels.otherAxes(x));
  }

  /** For a range that is unset they are NaN, so that nothing lies below or above them. */
  private Levels levels(Tensor x, Tensor min, Tensor max) {
    Shape shape =
        isPerChannel ? Shape.of(Layers.rankAtLeast(1, x).shape().size(-1)) : Shape.scalar();
    Tensor span = Layers.shaped("maximum", max, shape).sub(Layers.shaped("minimum", min, shape));
    Tensor step = span.div(lastLevel - firstLevel);
    Tensor exactZero = Balboa.sub(firstLevel, min.div(step)).clip(firstLevel, lastLevel);
    Tensor zero = exactZero.cast(DType.FLOAT64).add(0.5).floor().cast(DType.FLOAT32);
    return new Levels(
        step, Balboa.sub(firstLevel, zero).mul(step), Balboa.sub(lastLevel, zero).mul(step));
  }

  private static Tensor isUnset(Tensor min, Tensor max) {
    return min.eq(0).logicalAnd(max.eq(0));
  }
}
