package dev.balboa.plot;

import java.awt.Dimension;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.awt.image.RenderedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import javax.imageio.ImageIO;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.batik.svggen.ImageHandlerBase64Encoder;
import org.apache.batik.svggen.SVGGeneratorContext;
import org.apache.batik.svggen.SVGGraphics2D;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.text.TextUtils;
import org.jfree.chart.ui.Drawable;
import org.w3c.dom.Document;

/** A drawing that is ready to be written, with its size in pixels. */
record Figure(Drawable drawing, int width, int height) {
  static {
    // JFreeChart would draw the upright label as outlines and not as text.
    TextUtils.setUseDrawRotatedStringWorkaround(false);
  }

  byte[] toPng() throws IOException {
    BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
    Graphics2D graphics = image.createGraphics();
    drawing.draw(graphics, new Rectangle(width, height));
    graphics.dispose();
    return ChartUtils.encodeAsPNG(image);
  }

  String toSvg() throws IOException {
    SVGGeneratorContext context = SVGGeneratorContext.createDefault(emptyDocument());
    context.setComment(null);
    context.setImageHandler(new EmbeddedPng());
    SVGGraphics2D graphics = new SVGGraphics2D(context, /* textAsShapes= */ false);
    graphics.setSVGCanvasSize(new Dimension(width, height));
    drawing.draw(graphics, new Rectangle(width, height));
    StringWriter text = new StringWriter();
    graphics.stream(text);
    return text.toString();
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
