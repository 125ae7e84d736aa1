package dev.balboa.tensorflow.builtins;

import static dev.balboa.tensorflow.builtins.Kernel.outputs;

import dev.balboa.Balboa;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tensor arrays and stacks. A float called the flow orders an array's ops, and means nothing. */
final class ArrayOps {

  /** A stack of at most so many values, or of any number if that is negative. */
  private record Stack(Deque<Object> values, int most, int madeAt) {}

  private ArrayOps() {}

  static @Nullable KernelLoader find(String op) {
    return switch (op) {
      case "TensorArrayV3" -> (node, _) -> create(node);
      case "TensorArrayGradV3" ->
          (node, _) -> {
            String source = node.string("source");
            return in -> outputs(array(in).gradient(source), in.value(1));
          };
      case "TensorArrayReadV3" -> (_, _) -> in -> outputs(array(in).read(in.integer(1)));
      case "TensorArrayWriteV3" ->
          (_, _) ->
              in -> {
                array(in).write(in.integer(1), in.tensor(2));
                return outputs(in.value(3));
              };
      case "TensorArrayGatherV3" ->
          (node, _) -> gather(node.shape("element_shape", Shape.unknown()));
      case "TensorArrayScatterV3" -> (_, _) -> ArrayOps::scatter;
      case "TensorArrayConcatV3" ->
          (node, _) -> concat(node.shape("element_shape_except0", Shape.unknown()));
      case "TensorArraySplitV3" ->
          (_, _) ->
              in -> {
                array(in).writeAll(ListRows.split(in.tensor(1), in.integers(2)));
                return outputs(in.value(3));
              };
      case "TensorArraySizeV3" -> (_, _) -> in -> outputs(Balboa.tensor(array(in).size()));
      case "TensorArrayCloseV3", "StackClose", "StackCloseV2" -> (_, _) -> _ -> Kernel.NOTHING;
      case "Stack" ->
          (_, _) -> in -> outputs(new Stack(new ArrayDeque<>(), -1, in.run().recordings));
      case "StackV2" ->
          (_, _) ->
              in -> outputs(new Stack(new ArrayDeque<>(), in.integer(0), in.run().recordings));
      case "StackPush", "StackPushV2" -> (_, _) -> ArrayOps::push;
      case "StackPop", "StackPopV2" -> (_, _) -> ArrayOps::pop;
      default -> null;
    };
  }

  private static TensorArray array(NodeCall in) {
    return in.value(0, TensorArray.class);
  }

  private static Kernel create(NodeView node) {
    TensorArray.Options options =
        new TensorArray.Options(
            node.type("dtype"),
            node.bool("dynamic_size", false),
            node.bool("clear_after_read", true),
            node.bool("identical_element_shapes", false),
            /* sumsWrites= */ false);
    Shape shape = node.shape("element_shape", Shape.unknown());
    Tensor flow = Balboa.tensor(0f);
    return in -> outputs(new TensorArray(options, in.integer(0), shape, in.run()), flow);
  }

  private static Kernel gather(Shape known) {
    return in -> {
      TensorArray array = array(in);
      Shape shape = array.refineShape(known);
      return outputs(
          ListRows.stack(
              IntStream.of(in.integers(1)).mapToObj(array::read).toList(), array.type(), shape));
    };
  }

  private static Object[] scatter(NodeCall in) {
    int[] positions = in.integers(1);
    List<Tensor> rows = ListRows.unstack(in.tensor(2), positions.length);
    for (int i = 0; i < positions.length; i++) {
      array(in).write(positions[i], rows.get(i));
    }
    return outputs(in.value(3));
  }

  private static Kernel concat(Shape rest) {
    return in -> {
      TensorArray array = array(in);
      return ListRows.concat(
          IntStream.range(0, array.size()).mapToObj(array::read).toList(), array.type(), rest);
    };
  }

  private static Stack changed(NodeCall in) {
    Stack stack = in.value(0, Stack.class);
    in.run().checkMayChange(stack.madeAt());
    return stack;
  }

  private static Object[] push(NodeCall in) {
    Stack stack = changed(in);
    if (stack.values().size() == stack.most()) {
      throw new IllegalArgumentException(
          "the stack is full, with %s values.".formatted(stack.most()));
    }
    stack.values().push(EdgeValues.settled(in.value(1)));
    return outputs(stack.values().getFirst());
  }

  private static Object[] pop(NodeCall in) {
    Stack stack = changed(in);
    if (stack.values().isEmpty()) {
      throw new IllegalArgumentException("the stack is empty.");
    }
    return outputs(stack.values().pop());
  }
}
