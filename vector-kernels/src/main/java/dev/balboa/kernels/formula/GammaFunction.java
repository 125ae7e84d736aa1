package dev.balboa.kernels.formula;

/** The logarithm of the gamma function, of floats and doubles. */
public final class GammaFunction {
  /** From here on, Stirling's series is short. */
  private static final double LARGE = 8;

  /**
   * {@code lgamma(y) (y + 3) / ((y - 1) (y - 2))} in powers of {@code (y - 3) / (y + 3)}, from 1.
   */
  private static final Fit MODERATE =
      Fit.of(
          new double[] {
            2.07944152,
            -0.0254139436,
            0.709931011,
            -0.0332169147,
            0.438710875,
            -0.0324435396,
            0.327431822,
            -0.0448799407,
            0.204277617,
            0.0398533618,
            0.388893647,
            -0.162456584
          },
          new double[] {
            2.0794415416798357,
            -0.025414301666279098,
            0.7099243046698402,
            -0.03317858869401304,
            0.43904768624103524,
            -0.033566449634145006,
            0.32127495432836456,
            -0.03160120675821596,
            0.2543498161456538,
            -0.029053888516145637,
            0.21082379649823424,
            -0.026555832924684487,
            0.18011232332492333,
            -0.02430957071168814,
            0.15758380845762548,
            -0.022256074722649264,
            0.13677852390520587,
            -0.021136954079538306,
            0.1447643504220039,
            -0.016197132547535152,
            0.02446385852480396,
            -0.0292222777916609,
            0.381326284062134,
            0.012716155710284643,
            -0.428896288409492,
            -0.05686740903525281,
            0.5912933169791809
          });

  /** What Stirling's formula leaves out, times x, in powers of {@code 1 / x^2}. */
  private static final Fit STIRLING =
      Fit.of(
          new double[] {0.0833333094, -0.0027655018},
          new double[] {
            0.0833333333333333,
            -0.002777777777606244,
            0.0007936506649488251,
            -0.0005952025951802608,
            0.0008372834512064689,
            -0.001652600445544065
          });

  private GammaFunction() {}

  /**
   * Returns the logarithm of the gamma function's magnitude, within 8 ULP for a positive argument.
   * Between the negative poles it passes through 0, where its error is that of a result of 1.
   */
  public static Expr lgamma(Expr x) {
    FloatFormat format = FloatFormat.of(x);
    Expr log = Logarithms.Split.ofNormal(x).log();
    Expr isSmall = x.lt(1);
    Expr isLarge = x.gt(LARGE);
    // Below 1, it is that of y = x + 1, less log(x).
    Expr lessOne = isSmall.select(x, x.sub(1));
    Expr lessTwo = isSmall.select(x.sub(1), x.sub(2));
    Expr inverse = x.like(1).div(isLarge.select(x, lessOne.add(4)));
    Expr moderate = MODERATE.at(lessOne.sub(2).mul(inverse)).mul(lessOne.mul(lessTwo).mul(inverse));
    Expr correction =
        STIRLING.at(inverse.mul(inverse)).mulAdd(inverse, x.like((Math.log(2 * Math.PI) - 1) / 2));
    Expr large = x.sub(0.5).mulAdd(log.sub(1), correction);
    // Adding 0 takes the sign from the zero at 1.
    Expr value = isLarge.select(large, isSmall.select(moderate.sub(log), moderate.add(0)));
    Expr isOrdinary =
        x.ge(x.like(format.leastNormal())).and(x.lt(Math.scalb(1.0, format.bias() - 10)));
    return value.orRarely(isOrdinary.not(), ScalarMath::lgamma, x);
  }
}
