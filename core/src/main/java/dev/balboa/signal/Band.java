package dev.balboa.signal;

/**
 * The frequencies that a filter lets through. A cutoff is where half the power passes.
 *
 * {@snippet :
 * Band.bandPass(300, 3400, 16_000);
 * }
 */
public final class Band {
  /** Which side of its cutoffs a band lies on. */
  enum Kind {
    LOW_PASS,
    HIGH_PASS,
    BAND_PASS,
    BAND_STOP
  }

  final Kind kind;

  /** The cutoffs of the analogue filter that the bilinear transform takes to this one. */
  final double low;

  final double high;

  private Band(Kind kind, double low, double high, double sampleRate) {
    boolean isPair = kind == Kind.BAND_PASS || kind == Kind.BAND_STOP;
    if (!(low > 0 && high < sampleRate / 2) || (isPair && low >= high)) {
      throw new IllegalArgumentException(
          "Band: cutoffs must ascend, between 0 and half the sample rate of %s, not %s."
              .formatted(sampleRate, isPair ? low + " and " + high : low));
    }
    this.kind = kind;
    this.low = Math.tan(Math.PI * low / sampleRate);
    this.high = Math.tan(Math.PI * high / sampleRate);
  }

  /** Returns what lies below a cutoff. */
  public static Band lowPass(double cutoff, double sampleRate) {
    return new Band(Kind.LOW_PASS, cutoff, cutoff, sampleRate);
  }

  /** Returns what lies above a cutoff. */
  public static Band highPass(double cutoff, double sampleRate) {
    return new Band(Kind.HIGH_PASS, cutoff, cutoff, sampleRate);
  }

  /** Returns what lies between two cutoffs. */
  public static Band bandPass(double low, double high, double sampleRate) {
    return new Band(Kind.BAND_PASS, low, high, sampleRate);
  }

  /** Returns what lies outside two cutoffs. */
  public static Band bandStop(double low, double high, double sampleRate) {
    return new Band(Kind.BAND_STOP, low, high, sampleRate);
  }

  @Override
  public String toString() {
    return "Band[%s, %.6g to %.6g cycles per sample]"
        .formatted(kind, Math.atan(low) / Math.PI, Math.atan(high) / Math.PI);
  }
}
