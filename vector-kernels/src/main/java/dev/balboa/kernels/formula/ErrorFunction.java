package dev.balboa.kernels.formula;

/** The error function, its complement and its inverse, of floats and doubles. */
public final class ErrorFunction {
  /** {@code erf(x) / x - 1} in powers of {@code x^2}, up to 1. */
  private static final Fit NEAR_ZERO =
      Fit.of(
          new double[] {
            0.128379166,
            -0.376126267,
            0.112835947,
            -0.026854212,
            0.00518908742,
            -0.000801686429,
            7.87587506e-05
          },
          new double[] {
            0.1283791670955126,
            -0.3761263890318375,
            0.11283791670954879,
            -0.026866170645076792,
            0.0052239776248180145,
            -0.000854832698083379,
            0.0001205533111164271,
            -1.4925595266831182e-05,
            1.6461000484121368e-06,
            -1.6350312701054695e-07,
            1.4659775274047436e-08,
            -1.1372848856791674e-09,
            5.957176147748911e-11
          });

  /** {@code log(erfc(x)) + x^2} in powers of {@code x - 2}, from 1 until erf rounds to 1. */
  private static final Fit LOG_OF_TAIL =
      Fit.of(
          new double[] {
            -1.36494127,
            -0.418160868,
            0.0762491322,
            -0.0164646751,
            0.00357086824,
            -0.000733360537,
            0.000135353986,
            -1.98636201e-05,
            1.63715141e-06
          },
          new double[] {
            -1.3649412646166377,
            -0.4181608059944143,
            0.07624915817622208,
            -0.016465118136928417,
            0.0035707563454893836,
            -0.0007323993858175229,
            0.0001353093396189113,
            -2.0706428975980414e-05,
            1.9521782338679134e-06,
            2.0362811849285343e-07,
            -1.7317839287693436e-07,
            5.78211632210665e-08,
            -1.3978413321685867e-08,
            2.5198850527531538e-09,
            -2.551712275446886e-10,
            -3.652917630897255e-11,
            2.936238749157659e-11,
            -9.963116457239543e-12,
            2.4394588572218473e-12,
            -4.629011542584743e-13,
            6.794050983398915e-14,
            -7.463218657410809e-15,
            5.765560653570294e-16,
            -2.786715172205567e-17,
            6.325520588718493e-19
          });

  /** {@code erfc(x) exp(x^2) / u} in powers of {@code u - 1/2}, for {@code u = 2 / (x + 2)}. */
  private static final Fit TAIL =
      Fit.of(
          new double[] {
            0.510791348,
            0.687160945,
            0.558945213,
            0.145741892,
            -0.172105812,
            -0.102888001,
            0.0984107716,
            0.0452372122,
            -0.0718601864,
            0.0182356397
          },
          new double[] {
            0.5107913526210115,
            0.6871606844138107,
            0.5589441851120948,
            0.14576892602743335,
            -0.17208529511240508,
            -0.10366696107149655,
            0.09889958556969425,
            0.05358694716003822,
            -0.08487339295123564,
            -0.00879905611629653,
            0.07396856697591091,
            -0.03496918987305175,
            -0.04442526829656298,
            0.06604166299389695,
            -0.009330861205407924,
            -0.0597946346481973,
            0.06658649167944149,
            0.00038290296164954923,
            -0.08103129173057161,
            0.08371816043006323,
            0.024353164111205132,
            -0.11715530428079857,
            0.05023286476292824,
            0.06242482419172733,
            -0.049106320141805444
          });

  /** The largest {@code w = -log(1 - y^2)} for which the next fit holds. */
  private static final double CENTRAL = 6.25;

  /** {@code erfinv(y) / y} in powers of {@code w - CENTRAL / 2}. */
  private static final Fit INVERSE =
      Fit.of(
          new double[] {
            1.65365456,
            0.240158181,
            -0.00603368315,
            -0.000740698709,
            0.000186759402,
            -1.38870197e-05,
            -1.37997428e-06,
            4.25662791e-07,
            -2.56528767e-08,
            -4.60764651e-09,
            6.98368073e-10
          },
          new double[] {
            1.6536545626831027,
            0.2401581824255883,
            -0.00603367087142785,
            -0.000740702534154477,
            0.00018673420802464837,
            -1.3882523394405316e-05,
            -1.3654691850603575e-06,
            4.234788173782339e-07,
            -2.9070382262927266e-08,
            -4.11266082002324e-09,
            1.0512181539804126e-09,
            -5.414287198084717e-11,
            -1.2976885526532079e-11,
            2.630483474056047e-12,
            -8.118399443074301e-14,
            -4.001237735091949e-14,
            6.596407712420766e-15,
            -4.028215432759848e-17,
            -1.3016928016795902e-16,
            1.5574320246228542e-17,
            1.1500222520660082e-18,
            -3.4996044354734205e-19,
            -1.1134837698279488e-21,
            3.240704459376225e-21
          });

  /** A tail is computed times 2 to this power, so that it underflows only in its last product. */
  private static final int HEADROOM = 64;

  private ErrorFunction() {}

  /** Returns the error function, within 2 ULP. */
  public static Expr erf(Expr x) {
    FloatFormat format = FloatFormat.of(x);
    Expr a = x.abs().atMost(format.isSingle() ? 4 : 6);
    Expr logOfTail = a.neg().mulAdd(a, LOG_OF_TAIL.at(a.sub(2)));
    Expr far = x.like(1).sub(Exponential.of(logOfTail, format.bias()).value());
    return a.lt(1).select(nearZero(x), Functions.flipSign(far, x.bits()));
  }

  /** Returns {@code 1 - erf(x)}, within 8 ULP. */
  public static Expr erfc(Expr x) {
    Expr tail = tail(withinTail(x.abs(), 1), 1, 1);
    Expr far = x.lt(0).select(x.like(2).sub(tail), tail);
    return x.abs().lt(0.5).select(x.like(1).sub(nearZero(x)), far);
  }

  /** Returns x times the standard normal distribution function, within 8 ULP. */
  public static Expr gelu(Expr x) {
    Expr magnitude = withinTail(x.abs(), 0.5);
    Expr relu = x.lt(0).select(x.like(-0.0), x);
    // A factor of 4 moves to the tail, which is subnormal while the result is not yet.
    return magnitude.mul(-0.25).mulAdd(tail(magnitude, 0.5, 2), relu);
  }

  /** Returns the x whose error function is y, within 4 ULP. */
  public static Expr erfinv(Expr y) {
    Expr rest = y.like(1).sub(y).mul(y.add(1));
    Expr w = y.like(-CENTRAL / 2).sub(Logarithms.Split.ofNormal(rest).log());
    return INVERSE.at(w).mul(y).orRarely(rest.lt(Math.exp(-CENTRAL)), ErrorFunction::farInverse, y);
  }

  /** Returns the inverse for a y that lies near 1 or -1, or beyond. */
  private static double farInverse(double y) {
    double magnitude = Math.abs(y);
    if (magnitude >= 1) {
      return magnitude == 1 ? y * Double.POSITIVE_INFINITY : Double.NaN;
    }
    // Winitzki's estimate has three digits, and each of Halley's steps about triples them.
    double log = Math.log1p(-magnitude) + Math.log1p(magnitude);
    double middle = 2 / (Math.PI * 0.147) + log / 2;
    double x = Math.sqrt(Math.sqrt(middle * middle - log / 0.147) - middle);
    for (int step = 0; step < 3; step++) {
      double density = Math.exp(-x * x);
      double u = 2 / (x + 2);
      double excess = (1 - magnitude) - density * u * TAIL.at(u - 0.5);
      x -= excess / (2 / Math.sqrt(Math.PI) * density + x * excess);
    }
    return Math.copySign(x, y);
  }

  private static Expr nearZero(Expr x) {
    return NEAR_ZERO.at(x.mul(x)).mulAdd(x, x);
  }

  /** Limits a magnitude to where its {@link #tail} has become 0. */
  private static Expr withinTail(Expr magnitude, double share) {
    return magnitude.atMost(
        (FloatFormat.of(magnitude).isSingle() ? 10.2 : 27.4) / Math.sqrt(share));
  }

  /**
   * Returns {@code factor * erfc(x * sqrt(share))}, for two powers of 2 and an x within the tail.
   */
  private static Expr tail(Expr x, double share, double factor) {
    FloatFormat format = FloatFormat.of(x);
    double stretch = 1 / Math.sqrt(share);
    Expr u = x.like(2 * stretch).div(x.add(2 * stretch));
    // The exponential would magnify the rounding of the square, so that is taken back out.
    Expr scaled = x.mul(-share);
    Expr exponent = scaled.mul(x);
    Expr lost = Functions.productError(scaled, x, exponent);
    Expr ratio = TAIL.at(u.sub(0.5)).mul(u.mul(Math.scalb(factor, -HEADROOM)));
    return ratio
        .mulAdd(lost, ratio)
        .mul(Exponential.of(exponent, format.bias() + HEADROOM).value());
  }
}
