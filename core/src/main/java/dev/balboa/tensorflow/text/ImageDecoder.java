package dev.balboa.tensorflow.text;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zerosLike;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.UINT16;
import static dev.balboa.DType.UINT8;
import static dev.balboa.tensorflow.text.TextOperation.single;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.text.Words;
import dev.balboa.tensorflow.nodes.NodeView;
import java.awt.image.BufferedImage;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;

/**
 * Reads JPEG, PNG and BMP images with the JDK's readers. As in TensorFlow, the content decides the
 * format, and colour profiles are ignored.
 */
final class ImageDecoder {
  /** What a pixel may take on the heap while it is read. */
  private static final int BYTES_A_PIXEL = 32;

  /** Deflate packs 1,032 bytes into one at best, and a pixel may be one bit. */
  private static final double MOST_PNG_PIXELS_A_BYTE = 1032 * 8;

  /** A JPEG takes at least a bit for each block of 64 pixels, and a BMP more. */
  private static final double MOST_PIXELS_A_BYTE = 64 * 8;

  private ImageDecoder() {}

  static TextOperation load(NodeView node) {
    if (node.op().equals("ExtractJpegShape")) {
      DType type = node.type("output_type", INT32);
      return single(in -> pixels(in.string(0), 0).shapeTensor().cast(type));
    }
    int channels = (int) node.integer("channels", 0);
    if (channels < 0 || channels > 4 || node.integer("ratio", 1) != 1) {
      throw node.unsupported(node.integer("ratio", 1) != 1 ? "ratio" : "channels");
    }
    DType type = node.type("dtype", UINT8);
    return single(in -> converted(pixels(in.string(0), channels), type));
  }

  private static Tensor converted(Tensor pixels, DType type) {
    boolean isDeep = pixels.dtype() == UINT16;
    return switch (type) {
      case UINT8 -> isDeep ? pixels.floorDivide(256).cast(UINT8) : pixels;
      case UINT16 -> isDeep ? pixels : pixels.cast(UINT16).mul(257);
      default -> pixels.cast(type).div(isDeep ? 65_535 : 255);
    };
  }

  /**
   * Returns uint8 or uint16 {@code [height, width, channels]}. For 0 channels it has the file's
   * own.
   */
  private static Tensor pixels(String file, int channels) {
    String format =
        file.startsWith("\u00ff\u00d8\u00ff")
            ? "JPEG"
            : file.startsWith("\u0089PNG") ? "PNG" : file.startsWith("BM") ? "BMP" : null;
    if (format == null) {
      throw new IllegalArgumentException(
          "the string of %s bytes is no JPEG, PNG or BMP image.".formatted(file.length()));
    }
    ImageReader reader = ImageIO.getImageReadersByFormatName(format).next();
    try (ImageInputStream in =
        new MemoryCacheImageInputStream(new ByteArrayInputStream(file.getBytes(ISO_8859_1)))) {
      reader.setInput(in, /* seekForwardOnly= */ true, /* ignoreMetadata= */ true);
      if ((double) reader.getWidth(0) * reader.getHeight(0)
          > (format.equals("PNG") ? MOST_PNG_PIXELS_A_BYTE : MOST_PIXELS_A_BYTE) * file.length()) {
        throw new IOException(
            "it is too short for its %s x %s pixels"
                .formatted(reader.getWidth(0), reader.getHeight(0)));
      }
      if ((double) reader.getWidth(0) * reader.getHeight(0) * BYTES_A_PIXEL
          > Math.min(Runtime.getRuntime().maxMemory(), 1L << 33)) {
        throw new IOException(
            "its %s x %s pixels are too many for the heap"
                .formatted(reader.getWidth(0), reader.getHeight(0)));
      }
      return withChannels(
          format.equals("JPEG") ? jpeg(reader, file, channels) : plain(reader.read(0)), channels);
    } catch (IOException | RuntimeException damage) {
      throw new IllegalArgumentException(
          "the %s image cannot be read: %s"
              .formatted(format, Words.oneLine(String.valueOf(damage.getMessage()), 120)),
          damage);
    } finally {
      reader.dispose();
    }
  }

  private static Tensor samples(Raster raster) {
    return tensor(raster.getPixels(0, 0, raster.getWidth(), raster.getHeight(), (int[]) null))
        .reshape(raster.getHeight(), raster.getWidth(), -1);
  }

  private static Tensor plain(BufferedImage image) {
    Tensor samples = samples(image.getRaster());
    if (!(image.getColorModel() instanceof IndexColorModel palette)) {
      return samples.cast(image.getColorModel().getComponentSize(0) > Byte.SIZE ? UINT16 : UINT8);
    }
    int[][] colours =
        IntStream.range(0, palette.getMapSize())
            .mapToObj(i ->
                Arrays.copyOf(
                    new int[] {
                      palette.getRed(i),
                      palette.getGreen(i),
                      palette.getBlue(i),
                      palette.getAlpha(i)
                    },
                    palette.hasAlpha() ? 4 : 3))
            .toArray(int[][]::new);
    return tensor(colours).cast(UINT8).take(samples.squeeze(-1), 0);
  }

  /** The reader only warns of a file that is cut short, and fills the rest with grey. */
  private static Tensor jpeg(ImageReader reader, String file, int channels) throws IOException {
    List<String> warnings = new ArrayList<>();
    reader.addIIOReadWarningListener(
        (_, warning) -> warnings.add(warning.toLowerCase(Locale.ROOT)));
    Tensor samples = samples(reader.readRaster(0, null));
    if (warnings.stream()
        .anyMatch(warning -> warning.contains("truncated") || warning.contains("premature"))) {
      throw new IOException("it is cut short");
    } else if (samples.size(-1) != 1 && samples.size(-1) != 3) {
      throw new IOException("it is neither grey nor in three colours");
    }
    int adobe = file.indexOf("\u00ff\u00ee\u0000\u000eAdobe");
    boolean isRgb = adobe >= 0 && file.charAt(adobe + 15) == 0 && !file.startsWith("JFIF", 6);
    return (isRgb || samples.size(-1) == 1
            ? samples
            : channels == 1 ? samples.get("..., :1") : rgb(samples))
        .cast(UINT8);
  }

  private static Tensor rgb(Tensor lumaAndChroma) {
    Tensor chroma = lumaAndChroma.get("..., 1:").sub(128).cast(FLOAT32);
    Tensor shifts =
        chroma.matmul(tensor(new float[][] {{0, -0.34414f, 1.772f}, {1.402f, -0.71414f, 0}}));
    return shifts.add(0.5).floor().add(lumaAndChroma.get("..., :1")).clip(0, 255);
  }

  private static Tensor withChannels(Tensor pixels, int channels) {
    long own = pixels.size(-1);
    if (channels == 0 || channels == own) {
      return pixels;
    }
    Tensor colours = pixels.get(own < 3 ? "..., :1" : "..., :3");
    // These are libpng's weights, in 32,768ths.
    Tensor wanted =
        channels >= 3
            ? colours.broadcastTo(pixels.size(0), pixels.size(1), 3)
            : own < 3
                ? colours
                : colours
                    .cast(INT64)
                    .mul(tensor(9797L, 19_234L, 3737L))
                    .sum(keepDims(-1))
                    .floorDivide(1 << 15)
                    .cast(pixels.dtype());
    Tensor alpha =
        own % 2 == 0 ? pixels.get("..., -1:") : zerosLike(pixels.get("..., :1")).bitwiseInvert();
    return channels % 2 == 1 ? wanted : concat(List.of(wanted, alpha), -1);
  }
}
