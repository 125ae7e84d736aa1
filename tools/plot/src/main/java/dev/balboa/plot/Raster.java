package dev.balboa.plot;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.geom.Rectangle2D;
import java.awt.image.BufferedImage;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jfree.chart.annotations.AbstractXYAnnotation;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.chart.plot.PlotRenderingInfo;
import org.jfree.chart.plot.XYPlot;

/** Pixels that fill the area between a figure's axes, so that a file's size has a bound. */
@SuppressWarnings("serial") // Figures are never serialised.
final class Raster extends AbstractXYAnnotation {
  /** Runs from dark to light through three hues, so that it keeps its order in grey. */
  private static final List<Color> HEAT =
      List.of(
          new Color(0x3b0f5e),
          new Color(0x3a548c),
          new Color(0x22908c),
          new Color(0x62c860),
          new Color(0xfae62c));

  private final Consumer<BufferedImage> painter;

  private Raster(Consumer<BufferedImage> painter) {
    this.painter = painter;
  }

  /** Returns the pixels of a chart's image. */
  static Raster of(Layout layout, int channels) {
    return new Raster(image -> paint(layout, channels, image));
  }

  static Raster of(Series series, Layout layout, Color colour) {
    return new Raster(image -> {
      Dots dots = new Dots(image.getWidth(), image.getHeight(), layout);
      dots.draw(series);
      paint(dots, colour, image);
    });
  }

  /** Returns the colour of a level from 0 to 1 in a heat map. */
  static Color heat(double level) {
    double position = level * (HEAT.size() - 1);
    int below = Math.min((int) position, HEAT.size() - 2);
    float[] from = HEAT.get(below).getRGBColorComponents(null);
    float[] to = HEAT.get(below + 1).getRGBColorComponents(null);
    for (int c = 0; c < from.length; c++) {
      from[c] += (float) (position - below) * (to[c] - from[c]);
    }
    return new Color(from[0], from[1], from[2]);
  }

  @Override
  public void draw(
      Graphics2D graphics,
      XYPlot plot,
      Rectangle2D dataArea,
      ValueAxis x,
      ValueAxis y,
      int rendererIndex,
      PlotRenderingInfo info) {
    Rectangle area = dataArea.getBounds();
    BufferedImage image = new BufferedImage(area.width, area.height, BufferedImage.TYPE_INT_ARGB);
    painter.accept(image);
    graphics.drawImage(image, area.x, area.y, null);
  }

  /** Makes each dot two pixels wide, so that an outlier can be seen. */
  private static void paint(Dots dots, Color colour, BufferedImage image) {
    Graphics2D graphics = image.createGraphics();
    graphics.setColor(colour);
    for (int y = 0; y < image.getHeight(); y++) {
      for (int x = 0; x < image.getWidth(); x++) {
        if (dots.isSet(x, y)) {
          graphics.fillRect(x, y, 2, 2);
        }
      }
    }
    graphics.dispose();
  }

  private static void paint(Layout layout, int count, BufferedImage image) {
    List<double[][]> channels =
        IntStream.range(0, count)
            .mapToObj(c -> layout.pixels(c, image.getHeight(), image.getWidth()))
            .toList();
    float[] levels = new float[channels.size()];
    for (int y = 0; y < image.getHeight(); y++) {
      for (int x = 0; x < image.getWidth(); x++) {
        for (int c = 0; c < levels.length; c++) {
          levels[c] = (float) channels.get(c)[y][x];
        }
        image.setRGB(x, y, pixel(levels));
      }
    }
  }

  /** Returns a pixel with its alpha: clear if a channel is missing. */
  private static int pixel(float[] levels) {
    for (float level : levels) {
      if (Float.isNaN(level)) {
        return 0;
      }
    }
    return (levels.length == 1 ? heat(levels[0]) : new Color(levels[0], levels[1], levels[2]))
        .getRGB();
  }
}
