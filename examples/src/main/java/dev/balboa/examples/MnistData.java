package dev.balboa.examples;

import static dev.balboa.DType.INT64;

import dev.balboa.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The training or the test part of MNIST, or of a data set in the same files.
 *
 * @param images uint8 {@code [count, height, width]}, which take a quarter of the memory of floats
 * @param labels int64 {@code [count]}
 */
record MnistData(Tensor images, Tensor labels) {
  /** Reads the part whose files start with {@code train} or with {@code t10k}. */
  static MnistData read(Path folder, String part) throws IOException {
    Tensor images = Idx.read(find(folder, part + "-images-idx3-ubyte"), 3);
    Tensor labels = Idx.read(find(folder, part + "-labels-idx1-ubyte"), 1);
    if (images.size(0) != labels.size(0)) {
      throw new IOException(
          "%s: the %s files hold %s images but %s labels."
              .formatted(folder, part, images.size(0), labels.size(0)));
    }
    return new MnistData(images, labels.cast(INT64));
  }

  private static Path find(Path folder, String name) throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new IOException(folder + ": is not a folder. Name the one that holds the IDX files.");
    }
    // Some unpackers restore the name that is stored in the archive, which has a dot.
    for (String spelling : List.of(name, name + ".gz", name.replace("-idx", ".idx"))) {
      if (Files.isRegularFile(folder.resolve(spelling))) {
        return folder.resolve(spelling);
      }
    }
    throw new IOException("%s: has neither %s nor %s.gz.".formatted(folder, name, name));
  }

  long count() {
    return labels.size(0);
  }
}
