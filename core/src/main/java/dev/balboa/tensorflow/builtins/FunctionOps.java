package dev.balboa.tensorflow.builtins;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Stops;
import dev.balboa.relocated.proto.NameAttrList;
import dev.balboa.tensorflow.builtins.Surroundings.Callee;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Calls, and the functional form of control flow. */
final class FunctionOps {

  private FunctionOps() {}

  static @Nullable KernelLoader find(String op) {
    return switch (op) {
      case "PartitionedCall", "StatefulPartitionedCall" ->
          (node, graph) -> call(graph.function(node.function("f")));
      case "If", "StatelessIf" ->
          (node, graph) ->
              branch(
                  graph.function(node.function("then_branch")),
                  graph.function(node.function("else_branch")));
      case "While", "StatelessWhile" ->
          (node, graph) ->
              loop(graph.function(node.function("cond")), graph.function(node.function("body")));
      case "Case", "StatelessCase" ->
          (node, graph) -> {
            List<Callee> branches =
                node.list("branches").getFuncList().stream().map(graph::function).toList();
            if (branches.isEmpty()) {
              throw node.unsupported("branches");
            }
            return in -> choose(in, branches, 0);
          };
      default -> null;
    };
  }

  static Kernel direct(NodeView node, Surroundings graph) {
    return call(
        graph.function(
            NameAttrList.newBuilder()
                .setName(node.op())
                .putAllAttr(node.def().getAttrMap())
                .build()));
  }

  private static Kernel call(Callee function) {
    return in -> function.call(arguments(in, 0), in.run());
  }

  private static Object[] arguments(NodeCall in, int first) {
    Object[] arguments = in.valuesFrom(first);
    Arrays.setAll(arguments, i -> EdgeValues.alias(arguments[i]));
    return arguments;
  }

  private static Kernel branch(Callee whenTrue, Callee whenFalse) {
    return in ->
        either(
            in.run(),
            truth(in.value(0)),
            side -> (side ? whenTrue : whenFalse).call(arguments(in, 1), in.run()));
  }

  private static @Nullable Object[] either(Run run, Tensor predicate, Recorded.Branch branch) {
    return predicate instanceof Dense known
        ? branch.apply(known.item() != 0)
        : Recorded.cond(run, predicate, branch);
  }

  /** An index out of range picks the last branch. A traced one is tested against each in turn. */
  private static @Nullable Object[] choose(NodeCall in, List<Callee> branches, int first) {
    int last = branches.size() - 1;
    if (in.scalar(0) instanceof Dense) {
      int index = in.integer(0);
      return branches
          .get(index < 0 || index > last ? last : index)
          .call(arguments(in, 1), in.run());
    }
    Run.checkDepth(first, "a traced branch");
    return either(
        in.run(),
        first == last ? Balboa.tensor(true) : in.scalar(0).eq(first),
        side ->
            side
                ? branches.get(first).call(arguments(in, 1), in.run())
                : choose(in, branches, first + 1));
  }

  private static Kernel loop(Callee condition, Callee body) {
    return in -> {
      Run run = in.run();
      Function<Object[], Tensor> test =
          state -> truth(new NodeCall(Recorded.live(condition.call(state, run)), run).value(0));
      Object[] state = arguments(in, 0);
      Tensor goesOn = test.apply(state);
      while (goesOn instanceof Dense known && known.bitsAt(0) != 0) {
        Stops.beforeIteration();
        state = Recorded.live(body.call(state, run));
        goesOn = test.apply(state);
      }
      return goesOn instanceof Dense
          ? state
          : Recorded.loop(run, state, goesOn, body::passesOn, test, now -> body.call(now, run));
    };
  }

  /** A scalar is true when it is not zero, and any other tensor when it is not empty. */
  private static Tensor truth(Object value) {
    Tensor tensor = EdgeValues.tensor(value);
    if (tensor.rank() > 0) {
      return tensor.shapeTensor().gt(0).all();
    }
    return tensor.dtype() == DType.BOOL ? tensor : tensor.ne(0);
  }
}
