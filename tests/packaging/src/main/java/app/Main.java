package app;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.info;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.trace;
import static dev.balboa.DType.FLOAT32;

import app.closed.Hidden;
import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.graph.Graph;
import dev.balboa.io.Csv;
import dev.balboa.io.Safetensors;
import dev.balboa.linalg.Linalg;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reaches every library and resource that Balboa depends on, and prints a result of each. */
public final class Main {
  private record Params(Tensor w) {}

  private static final List<Tensor> MODEL = new ArrayList<>();

  private Main() {}

  /** Keeps 256 MB for as long as this class is loaded, as a served model would. */
  public static void loadModel() {
    Tensor weights = ones(256, 256);
    MODEL.add(weights.matmul(weights).broadcastTo(1024, 256, 256).copy());
  }

  /** Takes a folder to write files into. */
  public static void main(String[] args) throws IOException {
    Tensor x = arange(4).cast(FLOAT32);
    print("conv", Nn.conv2d(ones(2, 18, 18, 8), ones(3, 3, 8, 16), Padding.VALID).mean());
    print("jit", jit((Tensor t) -> t.mul(2).add(1).sum()).apply(ones(4096)));
    print("grad", grad((Params p) -> p.w().square().sum(), new Params(x)).w().sum());
    print("svd", Linalg.svdvals(eye(3).mul(2)).sum());
    print("fft", Fft.rfft(x).real().get("0"));
    roundTrips(x, Path.of(args[0]));
    try {
      print("closed", grad((Hidden h) -> h.w().sum(), new Hidden(x)).w().sum());
    } catch (IllegalArgumentException e) {
      IO.println(e.getMessage());
    }
    IO.println(info());
  }

  private static void roundTrips(Tensor x, Path folder) throws IOException {
    Path table = folder.resolve("x.csv");
    Csv.write(table, x.reshape(2, 2));
    print("csv", Csv.read(table).sum());

    Path weights = folder.resolve("x.safetensors");
    Safetensors.write(weights, Map.of("x", x));
    print("safetensors", Safetensors.read(weights).get("x").sum());

    Graph graph = trace(t -> t.square().sum(), placeholder("x", FLOAT32, -1)).graph();
    for (String name : List.of("graph.pb", "graph.pbtxt", "graph.meta")) {
      GraphFiles.write(graph, folder.resolve(name));
      Graph read = GraphFiles.read(folder.resolve(name));
      print(name, read.run(Map.of("x:0", x), List.of("output:0")).getFirst());
    }
  }

  private static void print(String name, Tensor value) {
    IO.println(name + " = " + value.item());
  }
}
