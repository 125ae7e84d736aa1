package dev.balboa.plot;

import java.awt.Dimension;
import java.awt.Rectangle;
import java.awt.image.RenderedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import javax.imageio.ImageIO;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.batik.svggen.ImageHandlerBase64Encoder;
import org.apache.batik.svggen.SVGGeneratorContext;
import org.apache.batik.svggen.SVGGraphics2D;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.text.TextUtils;
import org.w3c.dom.Document;

/** A chart that is ready to be written, with its size in pixels. */
record Figure(JFreeChart chart, int width, int height) {
  static {
    // JFreeChart would draw the upright label as outlines and not as text.
    TextUtils.setUseDrawRotatedStringWorkaround(false);
  }

  byte[] toPng() throws IOException {
    return ChartUtils.encodeAsPNG(chart.createBufferedImage(width, height));
  }

  byte[] toSvg() throws IOException {
    SVGGeneratorContext context = SVGGeneratorContext.createDefault(emptyDocument());
    context.setComment(null);
    context.setImageHandler(new EmbeddedPng());
    SVGGraphics2D graphics = new SVGGraphics2D(context, /* textAsShapes= */ false);
    graphics.setSVGCanvasSize(new Dimension(width, height));
    chart.draw(graphics, new Rectangle(width, height));
    StringWriter text = new StringWriter();
    graphics.stream(text);
    return text.toString().getBytes(StandardCharsets.UTF_8);
  }

  private static Document emptyDocument() {
    try {
      return DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().newDocument();
    } catch (ParserConfigurationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Encodes with the JDK, which spares us Batik's codecs and all that they depend on. */
  private static final class EmbeddedPng extends ImageHandlerBase64Encoder {
    @Override
    public void encodeImage(RenderedImage image, OutputStream out) {
      try {
        ImageIO.write(image, "png", out);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
