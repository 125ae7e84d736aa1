package dev.balboa.plot;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Rectangle2D;
import java.util.List;
import org.jfree.chart.ChartRenderingInfo;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.AxisLocation;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.plot.DatasetRenderingOrder;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.LookupPaintScale;
import org.jfree.chart.renderer.xy.StandardXYBarPainter;
import org.jfree.chart.renderer.xy.XYBarRenderer;
import org.jfree.chart.renderer.xy.XYItemRenderer;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.chart.title.PaintScaleLegend;
import org.jfree.chart.title.TextTitle;
import org.jfree.chart.ui.Layer;
import org.jfree.chart.ui.RectangleEdge;
import org.jfree.chart.ui.RectangleInsets;
import org.jfree.data.xy.DefaultXYDataset;
import org.jfree.data.xy.XYDataset;
import org.jfree.data.xy.XYIntervalSeries;
import org.jfree.data.xy.XYIntervalSeriesCollection;

/** Lays a plot out with JFreeChart. */
final class Figures {
  private static final int WIDTH = 800;
  private static final int HEIGHT = 500;
  private static final int LONG_SIDE = 512;
  private static final int SHORTEST_SIDE = 160;
  private static final int HEAT_STEPS = 128;

  /** A series with more points than this is drawn as pixels, not as a shape for each. */
  private static final int MOST_SHAPES = 5_000;

  private static final int[] COLOURS = {
    0x1f6fb4, 0xf07f1a, 0x2a9d48, 0xd23038, 0x8c62bd, 0x8a5a44, 0xde6fbc, 0x707070, 0xb0b020,
    0x18b4c8
  };

  private Figures() {}

  static Figure of(Content content, Labels labels) {
    return switch (content) {
      case Chart chart -> of(chart, labels);
      case Picture picture -> of(picture, labels);
    };
  }

  private static Figure of(Chart chart, Labels labels) {
    Span across = chart.xSpan().withMargins();
    Span up = chart.ySpan().withMargins();
    NumberAxis vertical =
        chart.logY() ? ChartAxes.logarithmic(labels.y(), up) : ChartAxes.linear(labels.y(), up);
    XYPlot plot = new XYPlot(null, ChartAxes.linear(labels.x(), across), vertical, null);
    plot.setDatasetRenderingOrder(DatasetRenderingOrder.FORWARD);
    List<Series> drawn = chart.drawn();
    for (int i = 0; i < drawn.size(); i++) {
      Series series = drawn.get(i);
      String name = chart.names().get(i);
      Color colour = new Color(COLOURS[i % COLOURS.length]);
      boolean isBars = series.kind() == Series.Kind.BARS;
      XYItemRenderer renderer =
          isBars ? barRenderer(chart.base(), colour) : pointRenderer(series, colour);
      renderer.setSeriesVisibleInLegend(0, !name.isEmpty());
      plot.setRenderer(i, renderer);
      if (isBars) {
        plot.setDataset(i, bars(name, series));
      } else if (series.y().length <= MOST_SHAPES) {
        plot.setDataset(i, points(name, series.x(), series.y()));
      } else {
        plot.setDataset(i, points(name, new double[0], new double[0]));
        renderer.addAnnotation(Raster.of(series, across, up, colour), Layer.BACKGROUND);
      }
    }
    return new Figure(frame(plot, chart, labels), WIDTH, HEIGHT);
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
            return !isLine || !(series.isShown(item - 1) || series.isShown(item + 1));
          }
        };
    renderer.setSeriesPaint(0, colour);
    renderer.setSeriesStroke(
        0, new BasicStroke(1.8f, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND));
    renderer.setSeriesShape(0, new Ellipse2D.Double(-2.5, -2.5, 5, 5));
    renderer.setDrawOutlines(false);
    return renderer;
  }

  private static Figure of(Picture picture, Labels labels) {
    NumberAxis rows = ChartAxes.indices(labels.y(), picture.height());
    rows.setInverted(true);
    XYPlot plot =
        new XYPlot(
            null,
            ChartAxes.indices(labels.x(), picture.width()),
            rows,
            new XYLineAndShapeRenderer());
    plot.setDomainGridlinesVisible(false);
    plot.setRangeGridlinesVisible(false);
    plot.addAnnotation(Raster.of(picture));
    JFreeChart chart = frame(plot, picture, labels);
    if (picture.channels() == 1) {
      chart.addSubtitle(colourBar(picture.span()));
    }
    return withSquarePixels(chart, picture);
  }

  /** Draws once to learn how much room the labels take, and gives the picture the rest. */
  private static Figure withSquarePixels(JFreeChart chart, Picture picture) {
    ChartRenderingInfo info = new ChartRenderingInfo();
    chart.createBufferedImage(WIDTH, HEIGHT, info);
    Rectangle2D area = info.getPlotInfo().getDataArea();
    double zoom = (double) LONG_SIDE / Math.max(picture.width(), picture.height());
    double width = WIDTH - area.getWidth() + Math.max(SHORTEST_SIDE, zoom * picture.width());
    double height = HEIGHT - area.getHeight() + Math.max(SHORTEST_SIDE, zoom * picture.height());
    return new Figure(chart, (int) Math.round(width), (int) Math.round(height));
  }

  private static PaintScaleLegend colourBar(Span span) {
    LookupPaintScale scale = new LookupPaintScale(span.low(), span.high(), Raster.heat(1));
    for (int i = 0; i < HEAT_STEPS; i++) {
      scale.add(span.low() + span.length() * i / HEAT_STEPS, Raster.heat(i / (HEAT_STEPS - 1.0)));
    }
    PaintScaleLegend bar = new PaintScaleLegend(scale, ChartAxes.linear("", span));
    bar.setPosition(RectangleEdge.RIGHT);
    bar.setAxisLocation(AxisLocation.BOTTOM_OR_RIGHT);
    bar.setMargin(10, 0, 30, 0);
    return bar;
  }

  private static JFreeChart frame(XYPlot plot, Content content, Labels labels) {
    plot.setAxisOffset(RectangleInsets.ZERO_INSETS);
    JFreeChart chart = new JFreeChart(labels.title(), ChartAxes.FONT.deriveFont(17f), plot, true);
    chart.setBackgroundPaint(Color.WHITE);
    chart.setPadding(new RectangleInsets(8, 4, 4, 16));
    chart.getLegend().setItemFont(ChartAxes.FONT);
    String note = content.note();
    if (!note.isEmpty()) {
      chart.addSubtitle(new TextTitle(note, ChartAxes.FONT));
    }
    return chart;
  }
}
