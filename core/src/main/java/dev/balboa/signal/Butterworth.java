package dev.balboa.signal;

import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.tensor;

import dev.balboa.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Designs Butterworth filters, by the bilinear transform of analogue sections that each have a gain
 * of about 1.
 */
final class Butterworth {
  private static final int HIGHEST_ORDER = 100;

  private Butterworth() {}

  static Tensor sections(int order, Band band) {
    if (order < 1 || order > HIGHEST_ORDER) {
      throw new IllegalArgumentException(
          "butter: the order must be from 1 to %s, not %s.".formatted(HIGHEST_ORDER, order));
    }
    List<double[]> sections = new ArrayList<>();
    if (order % 2 == 1) {
      sections.add(ofRealPole(band));
    }
    // The most resonant come last, when the others have removed what they would ring on.
    for (int k = order / 2 - 1; k >= 0; k--) {
      sections.addAll(ofPolePair(band, Math.PI * (2 * k + 1) / (2 * order)));
    }
    return tensor(sections.toArray(double[][]::new));
  }

  private static double[] ofRealPole(Band band) {
    double w = band.low;
    double width = band.high - band.low;
    double centre = band.low * band.high;
    return switch (band.kind) {
      case LOW_PASS -> new double[] {w / (1 + w), w / (1 + w), 0, 1, (w - 1) / (1 + w), 0};
      case HIGH_PASS -> new double[] {1 / (1 + w), -1 / (1 + w), 0, 1, (w - 1) / (1 + w), 0};
      case BAND_PASS -> digital(0, width, 0, width, centre);
      case BAND_STOP -> digital(1, 0, centre, width, centre);
    };
  }

  /**
   * Takes the angle between the prototype's poles and the imaginary axis. A band's width splits
   * each pole in two.
   */
  private static List<double[]> ofPolePair(Band band, double angle) {
    double w = band.low;
    double width = band.high - band.low;
    double centre = band.low * band.high;
    if (band.kind == Band.Kind.LOW_PASS || band.kind == Band.Kind.HIGH_PASS) {
      boolean isLow = band.kind == Band.Kind.LOW_PASS;
      return List.of(digital(isLow ? 0 : 1, 0, isLow ? w * w : 0, 2 * w * Math.sin(angle), w * w));
    }
    Tensor half = complex(-Math.sin(angle), Math.cos(angle)).mul(width / 2);
    Tensor root = half.square().sub(centre).sqrt();
    return Stream.of(half.add(root), half.sub(root))
        .map(pole -> {
          double damping = -2 * pole.real().item();
          double squared = pole.abs().square().item();
          return band.kind == Band.Kind.BAND_PASS
              ? digital(0, width, 0, damping, squared)
              : digital(1, 0, centre, damping, squared);
        })
        .toList();
  }

  /**
   * Returns the section of {@code (b2 s^2 + b1 s + b0) / (s^2 + a1 s + a0)} at {@code s = (z - 1) /
   * (z + 1)}.
   */
  private static double[] digital(double b2, double b1, double b0, double a1, double a0) {
    double lead = 1 + a1 + a0;
    return DoubleStream.of(
            b2 + b1 + b0, 2 * (b0 - b2), b2 - b1 + b0, lead, 2 * (a0 - 1), 1 - a1 + a0)
        .map(x -> x / lead)
        .toArray();
  }
}
