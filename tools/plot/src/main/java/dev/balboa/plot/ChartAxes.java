package dev.balboa.plot;

import java.awt.Font;
import java.text.FieldPosition;
import java.text.NumberFormat;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.TimeZone;
import java.util.function.DoubleFunction;
import org.jfree.chart.axis.DateAxis;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.axis.ValueAxis;

/** Makes a figure's axes, with ticks that read the same in every locale and at every scale. */
final class ChartAxes {
  static final Font FONT = new Font(Font.SANS_SERIF, Font.PLAIN, 13);

  private ChartAxes() {}

  /**
   * Returns the axis between some edges.
   *
   * @param steps the most steps between its ticks
   */
  static ValueAxis of(String label, Scale scale, Edges edges, int steps) {
    Span span = edges.span();
    // Powers of ten have ticks on whole ones, if there is room for two.
    double least = scale == Scale.LOGARITHMIC && span.length() >= 2 ? 1 : 0;
    ValueAxis axis =
        scale == Scale.DATES
            ? dates(label, span)
            : numbers(label, Math.max(least, span.step(steps)), tick -> scale.text(span, tick));
    return between(edges, axis);
  }

  /** Returns an axis with ticks on whole numbers only. */
  static ValueAxis indices(String label, Edges edges, int steps) {
    return between(
        edges,
        numbers(
            label,
            Math.max(1, edges.span().step(steps)),
            index -> Long.toString(Math.round(index))));
  }

  private static ValueAxis numbers(String label, double step, DoubleFunction<String> text) {
    NumberAxis axis = new NumberAxis(label);
    axis.setTickUnit(new NumberTickUnit(step, new TickFormat(text)));
    return axis;
  }

  private static ValueAxis dates(String label, Span span) {
    TimeZone utc = TimeZone.getTimeZone(ZoneOffset.UTC);
    SimpleDateFormat format = new SimpleDateFormat(Scale.datePattern(span), Locale.ROOT);
    format.setTimeZone(utc);
    DateAxis axis = new DateAxis(label, utc, Locale.ROOT);
    axis.setDateFormatOverride(format);
    return axis;
  }

  private static ValueAxis between(Edges edges, ValueAxis axis) {
    axis.setRange(edges.span().low(), edges.span().high());
    axis.setInverted(edges.isInverted());
    axis.setLabelFont(FONT);
    axis.setTickLabelFont(FONT);
    return axis;
  }

  @SuppressWarnings("serial") // Figures are never serialised.
  private static final class TickFormat extends NumberFormat {
    private final DoubleFunction<String> text;

    TickFormat(DoubleFunction<String> text) {
      this.text = text;
    }

    @Override
    @SuppressWarnings("JdkObsolete")
    public StringBuffer format(double number, StringBuffer target, FieldPosition position) {
      return target.append(text.apply(number));
    }

    @Override
    public StringBuffer format(long number, StringBuffer target, FieldPosition position) {
      return format((double) number, target, position);
    }

    @Override
    public Number parse(String source, ParsePosition position) {
      throw new UnsupportedOperationException("Ticks are only written.");
    }
  }
}
