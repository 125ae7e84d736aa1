package dev.balboa.plot;

import java.awt.Font;
import java.text.FieldPosition;
import java.text.NumberFormat;
import java.text.ParsePosition;
import java.util.function.DoubleFunction;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.NumberTickUnit;

/** Makes a figure's axes, with ticks that read the same in every locale and at every scale. */
final class ChartAxes {
  static final Font FONT = new Font(Font.SANS_SERIF, Font.PLAIN, 13);
  private static final int STEPS = 8;

  private ChartAxes() {}

  static NumberAxis linear(String label, Span span) {
    return axis(label, span, span.step(STEPS), span::text);
  }

  /** Returns an axis of powers of ten, with ticks on whole ones if it has room for two. */
  static NumberAxis logarithmic(String label, Span span) {
    double step = Math.max(span.step(STEPS), span.length() >= 2 ? 1 : 0);
    return axis(label, span, step, span::powerText);
  }

  /** Returns an axis that has each index in the middle of its cell. */
  static NumberAxis indices(String label, int size) {
    Span span = new Span(-0.5, size - 0.5);
    return axis(
        label, span, Math.max(1, span.step(STEPS)), index -> Long.toString(Math.round(index)));
  }

  private static NumberAxis axis(
      String label, Span span, double step, DoubleFunction<String> text) {
    NumberAxis axis = new NumberAxis(label);
    axis.setRange(span.low(), span.high());
    axis.setTickUnit(new NumberTickUnit(step, new TickFormat(text)));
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
