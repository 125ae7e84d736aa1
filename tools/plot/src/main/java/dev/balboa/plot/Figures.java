package dev.balboa.plot;

import java.awt.Color;
import java.awt.RenderingHints;
import java.awt.geom.Rectangle2D;
import java.util.Objects;
import org.jfree.chart.ChartRenderingInfo;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.AxisLocation;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.chart.plot.DatasetRenderingOrder;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.LookupPaintScale;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.chart.text.TextUtils;
import org.jfree.chart.title.PaintScaleLegend;
import org.jfree.chart.title.TextTitle;
import org.jfree.chart.ui.Drawable;
import org.jfree.chart.ui.Layer;
import org.jfree.chart.ui.RectangleEdge;
import org.jfree.chart.ui.RectangleInsets;
import org.jfree.chart.ui.TextAnchor;
import org.jfree.data.xy.DefaultXYDataset;
import org.jspecify.annotations.Nullable;

/** Lays a plot out with JFreeChart. */
final class Figures {
  private static final Pixels WHOLE = new Pixels(800, 500);
  private static final Pixels SUBPLOT = new Pixels(520, 360);
  private static final int LONG_SIDE = 512;
  private static final int SHORTEST_SIDE = 160;
  private static final int HEAT_STEPS = 128;
  private static final int TITLE_HEIGHT = 36;

  /**
   * An axis has at most one step between ticks for so many pixels of the figure's width or height.
   */
  private static final Pixels STEP = new Pixels(90, 55);

  /** A width and a height, in pixels. */
  record Pixels(int width, int height) {}

  private Figures() {}

  /** Returns the figure of a plot, in some size or else the one that suits it. */
  static Figure of(Plot plot, @Nullable Pixels size) {
    return switch (plot.content()) {
      case Chart chart -> of(chart, plot.labels(), size);
      case Subplots grid -> of(grid, plot.labels().title(), size);
    };
  }

  private static Figure of(Subplots grid, String title, @Nullable Pixels given) {
    int top = title.isEmpty() ? 0 : TITLE_HEIGHT;
    Pixels size =
        Objects.requireNonNullElse(
            given,
            new Pixels(grid.columns() * SUBPLOT.width(), top + grid.rows() * SUBPLOT.height()));
    Pixels cell =
        new Pixels(size.width() / grid.columns(), Math.max(1, size.height() - top) / grid.rows());
    Drawable drawing =
        (graphics, area) -> {
          graphics.setColor(Color.WHITE);
          graphics.fill(area);
          graphics.setRenderingHint(
              RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
          graphics.setColor(Color.BLACK);
          graphics.setFont(ChartAxes.FONT.deriveFont(19f));
          TextUtils.drawAlignedString(
              title,
              graphics,
              (float) area.getCenterX(),
              (float) area.getY() + top / 2f,
              TextAnchor.CENTER);
          for (int i = 0; i < grid.plots().size(); i++) {
            int left = i % grid.columns() * cell.width();
            int down = top + i / grid.columns() * cell.height();
            of(grid.plots().get(i), cell)
                .drawing()
                .draw(
                    graphics,
                    new Rectangle2D.Double(
                        area.getX() + left, area.getY() + down, cell.width(), cell.height()));
          }
        };
    return new Figure(drawing, size.width(), size.height());
  }

  private static Figure of(Chart chart, Labels labels, @Nullable Pixels given) {
    Pixels size = Objects.requireNonNullElse(given, WHOLE);
    Layout layout = Layout.of(chart, /* hasMargins= */ true);
    Picture picture = chart.picture();
    boolean isIndexed = picture != null && picture.extent() == null;
    XYPlot plot =
        new XYPlot(
            null,
            axis(labels.x(), chart.x(), layout.across(), isIndexed, size.width() / STEP.width()),
            axis(labels.y(), chart.y(), layout.up(), isIndexed, size.height() / STEP.height()),
            null);
    plot.setDatasetRenderingOrder(DatasetRenderingOrder.FORWARD);
    SeriesRenderers.addTo(plot, layout);
    JFreeChart framed = frame(plot, layout.note(), labels);
    if (picture != null) {
      addPicture(framed, layout, picture, size);
    }
    return isIndexed && given == null
        ? withSquarePixels(framed, layout)
        : new Figure(framed, size.width(), size.height());
  }

  private static ValueAxis axis(
      String label, Axis axis, Edges edges, boolean isIndexed, int steps) {
    return isIndexed && axis.scale() == Scale.LINEAR
        ? ChartAxes.indices(label, edges, Math.max(2, steps))
        : ChartAxes.of(label, axis.scale(), edges, Math.max(2, steps));
  }

  /** The image belongs to the first renderer, so that the series lie over it. */
  private static void addPicture(JFreeChart chart, Layout layout, Picture picture, Pixels size) {
    XYPlot plot = chart.getXYPlot();
    plot.setDomainGridlinesVisible(false);
    plot.setRangeGridlinesVisible(false);
    if (plot.getRenderer() == null) {
      plot.setRenderer(new XYLineAndShapeRenderer());
      plot.setDataset(new DefaultXYDataset());
    }
    plot.getRenderer().addAnnotation(Raster.of(layout, picture.channels()), Layer.BACKGROUND);
    if (picture.channels() == 1) {
      chart.addSubtitle(colourBar(picture, size));
    }
  }

  /** Draws once to learn how much room the labels take, and gives the picture the rest. */
  private static Figure withSquarePixels(JFreeChart chart, Layout layout) {
    ChartRenderingInfo info = new ChartRenderingInfo();
    chart.createBufferedImage(WHOLE.width(), WHOLE.height(), info);
    Rectangle2D area = info.getPlotInfo().getDataArea();
    double columns = layout.across().span().length();
    double rows = layout.up().span().length();
    double zoom = LONG_SIDE / Math.max(columns, rows);
    double width = WHOLE.width() - area.getWidth() + Math.max(SHORTEST_SIDE, zoom * columns);
    double height = WHOLE.height() - area.getHeight() + Math.max(SHORTEST_SIDE, zoom * rows);
    return new Figure(chart, (int) Math.round(width), (int) Math.round(height));
  }

  private static PaintScaleLegend colourBar(Picture picture, Pixels size) {
    Span span = picture.span();
    LookupPaintScale scale = new LookupPaintScale(span.low(), span.high(), Raster.heat(1));
    for (int i = 0; i < HEAT_STEPS; i++) {
      scale.add(span.low() + span.length() * i / HEAT_STEPS, Raster.heat(i / (HEAT_STEPS - 1.0)));
    }
    PaintScaleLegend bar =
        new PaintScaleLegend(
            scale,
            ChartAxes.of(
                picture.barLabel(),
                Scale.LINEAR,
                Edges.of(span),
                Math.max(2, size.height() / STEP.height())));
    bar.setPosition(RectangleEdge.RIGHT);
    bar.setAxisLocation(AxisLocation.BOTTOM_OR_RIGHT);
    bar.setMargin(10, 0, 30, 0);
    return bar;
  }

  private static JFreeChart frame(XYPlot plot, String note, Labels labels) {
    plot.setAxisOffset(RectangleInsets.ZERO_INSETS);
    JFreeChart chart = new JFreeChart(labels.title(), ChartAxes.FONT.deriveFont(17f), plot, true);
    chart.setBackgroundPaint(Color.WHITE);
    chart.setPadding(new RectangleInsets(8, 4, 4, 16));
    chart.getLegend().setItemFont(ChartAxes.FONT);
    if (!note.isEmpty()) {
      chart.addSubtitle(new TextTitle(note, ChartAxes.FONT));
    }
    return chart;
  }
}
