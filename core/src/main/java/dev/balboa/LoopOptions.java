package dev.balboa;

import dev.balboa.internal.transform.control.LoopSettings;
import dev.balboa.internal.transform.trace.NodeNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Settings of {@link Balboa#whileLoop} and {@link Balboa#scan}. Each method returns new options.
 *
 * {@snippet :
 * whileLoop(s -> s.error().gt(1e-9), s -> refine(s), start, LoopOptions.defaults().maxIterations(50));
 * }
 */
public final class LoopOptions {
  private static final LoopOptions DEFAULTS = new LoopOptions(LoopSettings.DEFAULTS);

  private final LoopSettings settings;

  private LoopOptions(LoopSettings settings) {
    this.settings = settings;
  }

  /** Returns the defaults: no limit, a state of fixed sizes, and gradients that flow. */
  public static LoopOptions defaults() {
    return DEFAULTS;
  }

  /** Ends the loop after so many iterations at most. */
  public LoopOptions maxIterations(long most) {
    if (most < 0) {
      throw new IllegalArgumentException("maxIterations must be 0 or more, not " + most + ".");
    }
    return new LoopOptions(
        new LoopSettings(settings.name(), most, settings.varying(), settings.backPropagate()));
  }

  /**
   * Lets one tensor of the state change its size along some axes, which a trace takes as unknown.
   *
   * @param path the tensor's {@linkplain Trees#paths path}, which is empty for a bare tensor
   */
  public LoopOptions varyingSize(String path, int... axes) {
    Map<String, List<Integer>> varying = new HashMap<>(settings.varying());
    varying.put(path, IntStream.of(axes).boxed().toList());
    return new LoopOptions(
        new LoopSettings(
            settings.name(), settings.limit(), Map.copyOf(varying), settings.backPropagate()));
  }

  /** Lets no gradient flow through the loop, which then saves none of its states. */
  public LoopOptions withoutGradient() {
    return new LoopOptions(
        new LoopSettings(settings.name(), settings.limit(), settings.varying(), false));
  }

  /** Names the loop's context and nodes in a graph. */
  public LoopOptions name(String name) {
    NodeNames.check("name", name);
    return new LoopOptions(
        new LoopSettings(name, settings.limit(), settings.varying(), settings.backPropagate()));
  }

  LoopSettings settings() {
    return settings;
  }

  @Override
  public String toString() {
    return settings.toString().replace("LoopSettings", "LoopOptions");
  }
}
