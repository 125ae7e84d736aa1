package dev.balboa.table;

import static dev.balboa.DType.INT64;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.nn.Adam;
import dev.balboa.nn.AdamW;
import dev.balboa.nn.Gradients;
import dev.balboa.nn.Optimizer;
import dev.balboa.nn.OptimizerState;
import dev.balboa.nn.Schedule;
import dev.balboa.nn.Schedules;
import dev.balboa.nn.Sgd;
import java.util.List;

/** Optimisers over three steps with given gradients, clipping, and schedules. */
final class OptimizerRows {
  /** Gives the rates of PyTorch's scheduler at the steps a, from a rate of 0.5. */
  private static final String RATES =
      "(lambda s: np.array([(s.get_last_lr()[0], s.step())[0] for _ in range(21)])[a])"
          + "(torch.optim.lr_scheduler.%s(torch.optim.SGD([torch.ones(1)], 0.5), %s))";

  private OptimizerRows() {}

  static List<Row> rows() {
    Schedule cosine = Schedules.cosine(0.5, 0.1, 20);
    return List.of(
        steps("Sgd", Sgd.of(0.1), "SGD", "0.1"),
        steps("Sgd momentum", Sgd.of(0.1).momentum(0.9), "SGD", "0.1, 0.9"),
        steps(
            "Sgd nesterov",
            Sgd.of(0.1).nesterov(0.8).weightDecay(0.05),
            "SGD",
            "0.1, 0.8, nesterov=True, weight_decay=0.05"),
        steps("Adam", Adam.of(0.1), "Adam", "0.1"),
        steps(
            "Adam tuned",
            Adam.of(0.1).betas(0.5, 0.9).epsilon(0.01).weightDecay(0.2),
            "Adam",
            "0.1, (0.5, 0.9), 0.01, 0.2"),
        steps("AdamW", AdamW.of(0.1), "AdamW", "0.1"),
        Row.of("clipByGlobalNorm", x -> Balboa.concat(Gradients.clipByGlobalNorm(x, 5), 0))
            .shapes("[1] [1]", "[7] [9]")
            .floats()
            .numpy("np.r_[a, b] * 5 / np.maximum(5, np.linalg.norm(np.r_[a, b]))"),
        Row.unary("clipByValue", x -> Gradients.clipByValue(x, 1.5))
            .shapes("[9]")
            .floats()
            .numpy("a.clip(-1.5, 1.5)"),
        schedule("constant", Schedules.constant(0.5), "np.full(a.shape, 0.5)"),
        schedule("step", Schedules.step(0.5, 0.7, 3), RATES.formatted("StepLR", "3, 0.7")),
        schedule(
            "exponential",
            Schedules.exponential(0.5, 0.9),
            RATES.formatted("ExponentialLR", "0.9")),
        schedule("cosine", cosine, RATES.formatted("CosineAnnealingLR", "20, 0.1")),
        schedule(
            "linearWarmup",
            Schedules.linearWarmup(8, Schedules.cosine(0.5, 0.1, 6)),
            "np.where(a < 8, a / 16, 0.3 + 0.2 * np.cos(np.pi * np.minimum(a - 8, 6) / 6))"));
  }

  /** Sixteen-bit parameters round at every step, which PyTorch in float64 does not. */
  private static Row steps(String name, Optimizer optimizer, String torch, String settings) {
    return Row.of(
            name,
            x -> {
              OptimizerState<Tensor> state = optimizer.init(x.getFirst());
              for (Tensor gradient : x.subList(1, x.size())) {
                state = optimizer.update(state, gradient);
              }
              return state.params();
            })
        .shapes("[2,5] [2,5] [2,5] [2,5]")
        .types(type -> type.isFloating() && type.byteSize() > 2)
        .finiteOnly()
        .numpy(torchSteps(torch, settings));
  }

  /** Runs PyTorch's optimiser on the parameter a, with the gradients b, c and d. */
  private static String torchSteps(String optimizer, String settings) {
    return "(lambda p: (lambda o: [(setattr(p, 'grad', t(g)), o.step()) for g in (b, c, d)]"
        + " and p)(torch.optim.%s([p], %s)))(t(a))".formatted(optimizer, settings);
  }

  private static Row schedule(String name, Schedule schedule, String expression) {
    return Row.unary("schedule " + name, schedule::at)
        .shapes("[]", "[24]")
        .between(0, 20)
        .types(type -> type == INT64)
        .gives(DType.FLOAT64)
        .numpy(expression);
  }
}
