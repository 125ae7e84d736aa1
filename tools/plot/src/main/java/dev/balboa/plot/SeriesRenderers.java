package dev.balboa.plot;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.geom.Ellipse2D;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.StandardXYBarPainter;
import org.jfree.chart.renderer.xy.XYBarRenderer;
import org.jfree.chart.renderer.xy.XYItemRenderer;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.chart.ui.Layer;
import org.jfree.data.xy.DefaultXYDataset;
import org.jfree.data.xy.XYDataset;
import org.jfree.data.xy.XYIntervalSeries;
import org.jfree.data.xy.XYIntervalSeriesCollection;

/** Adds a chart's series to a JFreeChart plot. */
final class SeriesRenderers {
  /** A series with more points than this is drawn as pixels, not as a shape for each. */
  private static final int MOST_SHAPES = 5_000;

  private static final int[] COLOURS = {
    0x1f6fb4, 0xf07f1a, 0x2a9d48, 0xd23038, 0x8c62bd, 0x8a5a44, 0xde6fbc, 0x707070, 0xb0b020,
    0x18b4c8
  };

  private SeriesRenderers() {}

  static void addTo(XYPlot plot, Layout layout) {
    int turn = 0;
    for (int i = 0; i < layout.series().size(); i++) {
      Series series = layout.series().get(i);
      Color colour =
          Double.isNaN(series.heat())
              ? new Color(COLOURS[turn++ % COLOURS.length])
              : contourColour(series, layout);
      add(plot, 2 * i, layout.whiskers().get(i), "", colour, layout);
      add(plot, 2 * i + 1, series, layout.chart().names().get(i), colour, layout);
    }
  }

  /** Over a heat map, a contour in the map's own colour would vanish. */
  private static Color contourColour(Series series, Layout layout) {
    return layout.chart().picture() == null ? Raster.heat(0.9 * series.heat()) : Color.WHITE;
  }

  private static void add(
      XYPlot plot, int index, Series series, String name, Color colour, Layout layout) {
    XYItemRenderer renderer =
        series.hasBars() ? barRenderer(layout.base(series), colour) : pointRenderer(series, colour);
    renderer.setSeriesVisibleInLegend(
        0, !name.isEmpty() && (Double.isNaN(series.heat()) || layout.chart().picture() == null));
    plot.setRenderer(index, renderer);
    if (series.hasBars()) {
      plot.setDataset(index, bars(name, series));
    } else if (series.y().length <= MOST_SHAPES) {
      plot.setDataset(index, points(name, series.x(), series.y()));
    } else {
      plot.setDataset(index, points(name, new double[0], new double[0]));
      renderer.addAnnotation(Raster.of(series, layout, colour), Layer.BACKGROUND);
    }
  }

  private static XYDataset points(String name, double[] x, double[] y) {
    DefaultXYDataset data = new DefaultXYDataset();
    data.addSeries(name, new double[][] {x, y});
    return data;
  }

  private static XYDataset bars(String name, Series series) {
    XYIntervalSeries bars = new XYIntervalSeries(name);
    double[] x = series.x();
    double[] y = series.y();
    series.shown().forEach(i -> bars.add(x[i], x[i], x[i + 1], y[i], y[i], y[i]));
    XYIntervalSeriesCollection data = new XYIntervalSeriesCollection();
    data.addSeries(bars);
    return data;
  }

  private static XYItemRenderer barRenderer(double base, Color colour) {
    XYBarRenderer renderer = new XYBarRenderer();
    renderer.setBarPainter(new StandardXYBarPainter());
    renderer.setShadowVisible(false);
    renderer.setBase(base);
    // A little clear, so that one histogram shows through another.
    renderer.setSeriesPaint(
        0, new Color(colour.getRed(), colour.getGreen(), colour.getBlue(), 190));
    return renderer;
  }

  @SuppressWarnings("serial") // Figures are never serialised.
  private static XYItemRenderer pointRenderer(Series series, Color colour) {
    boolean isLine = series.kind() == Series.Kind.LINE;
    XYLineAndShapeRenderer renderer =
        new XYLineAndShapeRenderer(isLine, !isLine) {
          // A line has nothing to join to a point between two gaps.
          @Override
          public boolean getItemShapeVisible(int index, int item) {
            return !isLine
                || (series.isShown(item) && !series.isShown(item - 1) && !series.isShown(item + 1));
          }
        };
    renderer.setSeriesPaint(0, colour);
    renderer.setSeriesStroke(
        0, new BasicStroke(1.8f, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND));
    renderer.setSeriesShape(0, new Ellipse2D.Double(-2.5, -2.5, 5, 5));
    renderer.setDrawOutlines(false);
    return renderer;
  }
}
