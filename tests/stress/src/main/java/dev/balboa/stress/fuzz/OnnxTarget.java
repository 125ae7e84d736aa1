package dev.balboa.stress.fuzz;

import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.ones;

import dev.balboa.graph.Graph;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import dev.balboa.onnx.OnnxFiles;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Reads ONNX models, describes them, and runs them while they stay small. */
final class OnnxTarget implements Target {
  @Override
  public List<byte[]> seeds() {
    return Stream.of(
            Samples.graphOf(x -> x.get("::-1").sum(0).softmax(0)),
            Samples.graphOf(x -> cond(x.sum().gt(0), x::sort, x::exp)),
            Samples.graphOf(x -> x.cumulativeProd(0)),
            Samples.graphOf(
                x -> Nn.maxPool1d(Nn.conv1d(x.reshape(1, -1, 1), ones(2, 1, 2), Padding.SAME), 1)))
        .map(OnnxFiles::toBytes)
        .toList();
  }

  @Override
  public String words() {
    return "Conv Gemm Loop Scan Resize Slice Pad Tile Gather Reshape Split TopK LSTM Cast Range OneHot axis axes pads strides mode body location";
  }

  @Override
  public void accept(byte[] input) throws IOException {
    Graph model = OnnxFiles.read(input);
    GraphTarget.use(model);
    var _ = OnnxFiles.read(OnnxFiles.toBytes(model));
  }
}
