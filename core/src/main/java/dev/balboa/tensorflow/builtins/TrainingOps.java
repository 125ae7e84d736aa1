package dev.balboa.tensorflow.builtins;

import static dev.balboa.Balboa.sub;
import static dev.balboa.tensorflow.builtins.Kernel.outputs;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The optimisers' steps. Each takes a variable, its accumulators, and then scalars and a gradient.
 */
final class TrainingOps {

  /** Gives the next values of the variable and its accumulators. */
  private interface Rule {
    List<Tensor> apply(NodeCall in, Tensor gradient);
  }

  private TrainingOps() {}

  static @Nullable KernelLoader find(String op) {
    return switch (op) {
      case "ApplyGradientDescent", "ResourceApplyGradientDescent" ->
          (_, _) -> step(1, 2, (in, g) -> List.of(in.tensor(0).sub(g.mul(in.scalar(1)))));
      case "ApplyMomentum", "ResourceApplyMomentum" ->
          (node, _) -> step(2, 3, (in, g) -> momentum(in, g, usesNesterov(node)));
      case "ResourceApplyKerasMomentum" ->
          (node, _) -> step(2, 3, (in, g) -> kerasMomentum(in, g, usesNesterov(node)));
      case "ApplyAdam", "ResourceApplyAdam" ->
          (node, _) -> step(3, 9, (in, g) -> adam(in, g, usesNesterov(node)));
      case "ApplyAdaMax", "ResourceApplyAdaMax" -> (_, _) -> step(3, 8, TrainingOps::adaMax);
      case "ApplyAdagrad", "ResourceApplyAdagrad" ->
          (node, _) ->
              step(
                  2,
                  3,
                  (in, g) -> adagrad(in, g, updatesSlots(node), Balboa.zerosLike(in.scalar(2))));
      case "ApplyAdagradV2", "ResourceApplyAdagradV2" ->
          (node, _) -> step(2, 4, (in, g) -> adagrad(in, g, updatesSlots(node), in.scalar(3)));
      case "ApplyAdadelta", "ResourceApplyAdadelta" -> (_, _) -> step(3, 6, TrainingOps::adadelta);
      case "ApplyRMSProp", "ResourceApplyRMSProp" -> (_, _) -> step(3, 7, TrainingOps::rmsProp);
      case "ApplyCenteredRMSProp", "ResourceApplyCenteredRMSProp" ->
          (_, _) -> step(4, 8, TrainingOps::centeredRmsProp);
      default -> null;
    };
  }

  private static boolean usesNesterov(NodeView node) {
    return node.bool("use_nesterov", false);
  }

  private static boolean updatesSlots(NodeView node) {
    return node.bool("update_slots", true);
  }

  private static Kernel step(int variables, int gradientInput, Rule rule) {
    return in -> {
      List<VariableCell> cells =
          IntStream.range(0, variables)
              .mapToObj(i -> in.value(i, VariableSlot.class).cell())
              .toList();
      return VariableCell.locking(
          cells,
          () -> {
            cells.forEach(cell -> AssignmentOps.alike(in.tensor(0), cell.value()));
            List<Tensor> next =
                rule.apply(in, AssignmentOps.alike(in.tensor(0), in.tensor(gradientInput)));
            for (int i = 0; i < variables; i++) {
              cells.get(i).assign(next.get(i));
            }
            return outputs(in.value(0));
          });
    };
  }

  /** Inputs: variable, velocity, rate, gradient, momentum. */
  private static List<Tensor> momentum(NodeCall in, Tensor g, boolean nesterov) {
    Tensor velocity = in.tensor(1).mul(in.scalar(4)).add(g);
    Tensor direction = nesterov ? g.add(velocity.mul(in.scalar(4))) : velocity;
    return List.of(in.tensor(0).sub(direction.mul(in.scalar(2))), velocity);
  }

  /** As {@link #momentum}, but the velocity includes the rate. */
  private static List<Tensor> kerasMomentum(NodeCall in, Tensor g, boolean nesterov) {
    Tensor push = g.mul(in.scalar(2));
    Tensor velocity = in.tensor(1).mul(in.scalar(4)).sub(push);
    return List.of(
        in.tensor(0).add(nesterov ? velocity.mul(in.scalar(4)).sub(push) : velocity), velocity);
  }

  /** Inputs: variable, m, v, beta1^t, beta2^t, rate, beta1, beta2, epsilon, gradient. */
  private static List<Tensor> adam(NodeCall in, Tensor g, boolean nesterov) {
    Tensor rate = in.scalar(5).mul(sub(1, in.scalar(4)).sqrt()).div(sub(1, in.scalar(3)));
    Tensor m = average(in.tensor(1), g, in.scalar(6));
    Tensor v = average(in.tensor(2), g.square(), in.scalar(7));
    Tensor direction = nesterov ? average(m, g, in.scalar(6)) : m;
    return List.of(in.tensor(0).sub(direction.mul(rate).div(v.sqrt().add(in.scalar(8)))), m, v);
  }

  /** Inputs: variable, m, v, beta1^t, rate, beta1, beta2, epsilon, gradient. */
  private static List<Tensor> adaMax(NodeCall in, Tensor g) {
    Tensor m = average(in.tensor(1), g, in.scalar(5));
    Tensor v = in.tensor(2).mul(in.scalar(6)).maximum(g.abs());
    Tensor rate = in.scalar(4).div(sub(1, in.scalar(3)));
    return List.of(in.tensor(0).sub(m.div(v.add(in.scalar(7))).mul(rate)), m, v);
  }

  /** Inputs: variable, sum of squares, rate. */
  private static List<Tensor> adagrad(NodeCall in, Tensor g, boolean accumulates, Tensor epsilon) {
    Tensor squares = accumulates ? in.tensor(1).add(g.square()) : in.tensor(1);
    return List.of(in.tensor(0).sub(g.mul(in.scalar(2)).div(squares.sqrt().add(epsilon))), squares);
  }

  /** Inputs: variable, mean squares of gradients and of steps, rate, decay, epsilon, gradient. */
  private static List<Tensor> adadelta(NodeCall in, Tensor g) {
    Tensor squares = average(in.tensor(1), g.square(), in.scalar(4));
    Tensor step = in.tensor(2).add(in.scalar(5)).div(squares.add(in.scalar(5))).sqrt().mul(g);
    return List.of(
        in.tensor(0).sub(step.mul(in.scalar(3))),
        squares,
        average(in.tensor(2), step.square(), in.scalar(4)));
  }

  /** Inputs: variable, mean square, velocity, rate, decay, momentum, epsilon, gradient. */
  private static List<Tensor> rmsProp(NodeCall in, Tensor g) {
    Tensor squares = average(in.tensor(1), g.square(), in.scalar(4));
    Tensor velocity =
        in.tensor(2)
            .mul(in.scalar(5))
            .add(g.mul(in.scalar(3)).div(squares.add(in.scalar(6)).sqrt()));
    return List.of(in.tensor(0).sub(velocity), squares, velocity);
  }

  /** As {@link #rmsProp}, with the mean gradient after the variable. */
  private static List<Tensor> centeredRmsProp(NodeCall in, Tensor g) {
    Tensor mean = average(in.tensor(1), g, in.scalar(5));
    Tensor squares = average(in.tensor(2), g.square(), in.scalar(5));
    Tensor deviation = squares.sub(mean.square()).add(in.scalar(7)).sqrt();
    Tensor velocity = in.tensor(3).mul(in.scalar(6)).add(g.mul(in.scalar(4)).div(deviation));
    return List.of(in.tensor(0).sub(velocity), mean, squares, velocity);
  }

  private static Tensor average(Tensor old, Tensor latest, Tensor decay) {
    return old.add(latest.sub(old).mul(sub(1, decay)));
  }
}
