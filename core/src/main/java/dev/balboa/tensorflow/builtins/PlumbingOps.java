package dev.balboa.tensorflow.builtins;

import static dev.balboa.tensorflow.builtins.Kernel.outputs;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.tensor.text.Words;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.TensorProto;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import dev.balboa.tensorflow.nodes.TensorProtos;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Constants, and the ops that only pass values on. The interpreter does the rest of dataflow. */
final class PlumbingOps {

  private PlumbingOps() {}

  static @Nullable KernelLoader find(String op) {
    return switch (op) {
      case "Const", "HostConst" -> (node, graph) -> constant(node, graph.variables().strings());
      case "Placeholder", "PlaceholderV2" ->
          (_, _) -> {
            throw new IllegalArgumentException("it must be fed.");
          };
      case "PlaceholderWithDefault", "Identity", "Enter", "Exit", "NextIteration" ->
          (node, _) -> taking(1, node, in -> outputs(EdgeValues.alias(in.value(0))));
      case "RefIdentity", "RefEnter", "RefExit", "RefNextIteration" ->
          (node, _) -> taking(1, node, in -> outputs(in.value(0)));
      case "Snapshot" -> (_, _) -> in -> outputs(EdgeValues.settled(in.value(0)));
      case "Print" -> (_, _) -> in -> outputs(in.value(0));
      case "IdentityN" ->
          (_, _) -> in -> Stream.of(in.valuesFrom(0)).map(EdgeValues::alias).toArray();
      case "LoopCond" -> (_, _) -> in -> outputs(predicate(in, 0));
      case "Switch" ->
          (node, _) ->
              taking(2, node, in -> route(EdgeValues.alias(in.value(0)), predicate(in, 1)));
      case "RefSwitch" -> (node, _) -> taking(2, node, in -> route(in.value(0), predicate(in, 1)));
      case "NoOp", "ControlTrigger", "Merge", "RefMerge", "DisableCopyOnRead", "PrintV2" ->
          (_, _) -> _ -> Kernel.NOTHING;
      case "Assert" -> (node, _) -> assertion(node);
      default -> null;
    };
  }

  /** A check often has only control edges out of it, and a trace drops what no result reads. */
  static Kernel keptWhenTraced(NodeView node, Operation checkNumerics) {
    return in -> {
      Tensor checked = checkNumerics.apply(in.tensors()).getFirst();
      if (checked instanceof Tracer tracer && tracer.underlying() == null) {
        in.run().require(node.toString(), checked.isFinite(), "a value is not finite");
      }
      return outputs(checked);
    };
  }

  private static Kernel taking(int count, NodeView node, Kernel kernel) {
    if (node.inputCount() != count) {
      throw new IllegalArgumentException("it must have %s data inputs.".formatted(count));
    }
    return kernel;
  }

  private static Kernel constant(NodeView node, StringPool.Lasting strings) {
    TensorProto message = node.tensorProto("value");
    Tensor value =
        message.getDtype() == DataType.DT_STRING
            ? strings.add(TensorProtos.toStrings(message))
            : node.tensor("value");
    return _ -> outputs(value);
  }

  private static Tensor predicate(NodeCall in, int position) {
    Tensor predicate = in.scalar(position);
    if (predicate.dtype() != DType.BOOL) {
      throw new IllegalArgumentException(
          "its predicate must be a bool, not %s.".formatted(predicate.dtype()));
    }
    return predicate;
  }

  private static @Nullable Object[] route(Object value, Tensor predicate) {
    @Nullable Object[] outputs = new Object[2];
    outputs[(int) Dispatch.values("Switch", predicate).bitsAt(0)] = value;
    return outputs;
  }

  private static Kernel assertion(NodeView node) {
    long shown = node.integer("summarize", 3);
    List<DataType> types = node.has("T") ? node.list("T").getTypeList() : List.of();
    return in -> {
      Tensor holds = in.tensor(0).reshape(Shape.scalar());
      if (holds instanceof Tracer || in.run().recordings > 0) {
        in.run().require(node.toString(), holds, "the assertion failed");
      } else if (holds.item() == 0) {
        throw new IllegalArgumentException(
            IntStream.range(1, in.count())
                .mapToObj(i ->
                    i <= types.size() && types.get(i - 1) == DataType.DT_STRING
                        ? Words.oneLine(String.join(" ", in.strings(i).toList()), 1000)
                        : show(in.value(i), shown))
                .collect(Collectors.joining(" ", "the assertion failed: ", "")));
      }
      return Kernel.NOTHING;
    };
  }

  private static String show(Object value, long most) {
    if (!(EdgeValues.settled(value) instanceof Dense tensor)) {
      return value.toString();
    }
    long count = tensor.shape().numElements();
    Tensor first = tensor.flatten().get(Index.sliceTo(most < 0 ? count : most));
    String text =
        tensor.dtype().isFloating()
            ? Arrays.toString(first.toDoubleArray())
            : Arrays.toString(first.toLongArray());
    return first.size(0) < count ? text + "..." : text;
  }
}
