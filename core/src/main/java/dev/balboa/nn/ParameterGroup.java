package dev.balboa.nn;

import dev.balboa.internal.tensor.tree.PathPattern;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Settings for the parameters under some paths. In a path, {@code *} stands for any text within a
 * step, and a step of {@code **} for any number of steps. Where groups overlap, the later one's
 * settings count. Each method returns a changed copy.
 *
 * {@snippet :
 * AdamW.of(1e-3).group(ParameterGroup.of("trunk").rate(1e-5)).group(ParameterGroup.of("head/bias").weightDecay(0));
 * }
 */
public final class ParameterGroup {
  private static final String OP = "ParameterGroup";

  final List<PathPattern> patterns;
  final @Nullable Schedule schedule;
  final @Nullable Double weightDecay;

  private ParameterGroup(
      List<PathPattern> patterns, @Nullable Schedule schedule, @Nullable Double weightDecay) {
    this.patterns = patterns;
    this.schedule = schedule;
    this.weightDecay = weightDecay;
  }

  /**
   * Returns a group with the optimiser's own settings. An update refuses a path under which no
   * parameter lies.
   */
  public static ParameterGroup of(String... paths) {
    return new ParameterGroup(PathPattern.of(OP, paths), null, null);
  }

  /** Sets a constant learning rate. */
  public ParameterGroup rate(double learningRate) {
    return rate(Schedules.constant(Arguments.notNegative(OP, "learning rate", learningRate)));
  }

  /** Sets a schedule for the learning rate. */
  public ParameterGroup rate(Schedule learningRate) {
    return new ParameterGroup(
        patterns, Objects.requireNonNull(learningRate, "schedule"), weightDecay);
  }

  /** Sets the weight decay. */
  public ParameterGroup weightDecay(double strength) {
    return new ParameterGroup(
        patterns, schedule, Arguments.notNegative(OP, "weight decay", strength));
  }
}
