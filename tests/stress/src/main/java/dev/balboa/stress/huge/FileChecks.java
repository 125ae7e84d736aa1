package dev.balboa.stress.huge;

import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static java.util.Objects.requireNonNull;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.io.Checkpoints;
import dev.balboa.io.Npy;
import dev.balboa.io.Npz;
import dev.balboa.io.Safetensors;
import dev.balboa.tensorflow.GraphFiles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes the {@link Ramp} in each format, and reads it back. */
record FileChecks(Path folder) {
  @FunctionalInterface
  private interface RoundTrip {
    Tensor run(Path file, Tensor x) throws IOException;
  }

  List<Check> all() {
    return List.of(
        through("npy", FileChecks::npy),
        through("npz", FileChecks::npz),
        through("safetensors", FileChecks::safetensors),
        through("checkpoint", FileChecks::checkpoint),
        through("serialised", FileChecks::serialised),
        Check.refuses("file graph", x -> GraphFiles.toBytes(holding(x)), "2 GB"));
  }

  private Check through(String format, RoundTrip trip) {
    return new Check(
        "file " + format,
        x -> {
          Path file = Files.createTempFile(folder, "balboa-huge", "." + format);
          try {
            Check.expect(trip.run(file, x), Ramp.COUNT, Ramp::at);
          } finally {
            Files.deleteIfExists(file);
          }
        });
  }

  private static Tensor npy(Path file, Tensor x) throws IOException {
    Npy.write(file, x);
    return Npy.read(file);
  }

  private static Tensor npz(Path file, Tensor x) throws IOException {
    Npz.write(file, amongOthers(x));
    return unpacked(Npz.read(file));
  }

  private static Tensor safetensors(Path file, Tensor x) throws IOException {
    Safetensors.write(file, amongOthers(x));
    return unpacked(Safetensors.read(file));
  }

  private static Tensor checkpoint(Path file, Tensor x) throws IOException {
    Checkpoints.save(file, amongOthers(x));
    Tensor blank = tensor(0).cast(x.dtype()).broadcastTo(x.shape());
    return unpacked(Checkpoints.restore(file, amongOthers(blank)));
  }

  private static Tensor serialised(Path file, Tensor x) throws IOException {
    try (var out = new ObjectOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      out.writeObject(x);
    }
    try (var in = new ObjectInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      return (Tensor) in.readObject();
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  private static Map<String, Tensor> amongOthers(Tensor x) {
    Tensor small = tensor(7).cast(x.dtype());
    return new TreeMap<>(Map.of("before", small, "ramp", x, "then", small));
  }

  /** The last entry starts at an offset that no int holds. */
  private static Tensor unpacked(Map<String, Tensor> entries) {
    Check.expect(requireNonNull(entries.get("then")), 1, _ -> 7);
    return requireNonNull(entries.get("ramp"));
  }

  private static Graph holding(Tensor x) {
    return trace((Tensor y) -> y.add(x), placeholder("y", DType.UINT8)).graph();
  }
}
