package dev.balboa.onnx.run;

import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.vmap;

import dev.balboa.Balboa;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.onnx.nodes.Block;
import dev.balboa.onnx.nodes.OnnxNode;
import dev.balboa.onnx.ops.Call;
import dev.balboa.onnx.ops.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * {@code If}, {@code Loop} and {@code Scan}. After a node's own inputs, its operator takes what its
 * graphs capture.
 */
final class ControlOps {
  private ControlOps() {}

  static List<String> operands(OnnxNode node) {
    return Stream.concat(node.inputs().stream(), captures(node).stream()).toList();
  }

  private static List<String> captures(OnnxNode node) {
    return node.blocks().flatMap(block -> block.captures().stream()).distinct().toList();
  }

  static Operator operator(OnnxNode node, Function<Block, Program> linker) {
    if (node.op().equals("If")) {
      var whenTrue = subgraph(node, "then_branch", linker);
      var whenFalse = subgraph(node, "else_branch", linker);
      return call ->
          branch(
              Inputs.single(call.input(0)),
              () -> whenTrue.apply(call, List.of()),
              () -> whenFalse.apply(call, List.of()));
    }
    var body = subgraph(node, "body", linker);
    if (node.op().equals("Loop")) {
      Block block = block(node, "body");
      return call -> new Loop(block, in -> body.apply(call, in), call).results();
    }
    int count = node.inputs().size();
    if (node.version() >= 9) {
      return call -> scanned(call, call.inputs().subList(0, count), in -> body.apply(call, in));
    }
    if (count == 0 || !node.inputs().getFirst().isEmpty()) {
      throw new IllegalArgumentException("the sequence lengths of opset 8 are not supported.");
    }
    // Opset 8 scans each member of a batch.
    return call ->
        vmap((List<Tensor> member) -> scanned(call, member, in -> body.apply(call, in)))
            .apply(IntStream.range(1, count).mapToObj(call::input).toList());
  }

  private static Block block(OnnxNode node, String attribute) {
    if (node.attributes().get(attribute) instanceof Block block) {
      return block;
    }
    throw new IllegalArgumentException("it lacks the graph %s.".formatted(attribute));
  }

  private static BiFunction<Call, List<Tensor>, List<Tensor>> subgraph(
      OnnxNode node, String attribute, Function<Block, Program> linker) {
    Block block = block(node, attribute);
    Program program = linker.apply(block);
    List<String> captures = captures(node);
    int[] positions =
        block.captures().stream()
            .mapToInt(name -> node.inputs().size() + captures.indexOf(name))
            .toArray();
    return (call, inputs) ->
        program.run(
            Stream.concat(inputs.stream(), IntStream.of(positions).mapToObj(call::input)).toList());
  }

  /** Exporters branch on sizes, and then the other branch may not even fit them. */
  private static List<Tensor> branch(
      Tensor condition, Supplier<List<Tensor>> whenTrue, Supplier<List<Tensor>> whenFalse) {
    return condition instanceof Dense
        ? (condition.item() != 0 ? whenTrue : whenFalse).get()
        : cond(condition, whenTrue, whenFalse);
  }

  private static List<Tensor> scanned(
      Call call, List<Tensor> inputs, UnaryOperator<List<Tensor>> body) {
    int states = inputs.size() - call.axis("num_scan_inputs");
    List<Tensor> sequences = new ArrayList<>();
    for (Tensor input : inputs.subList(states, inputs.size())) {
      Tensor rows = input.moveAxis(setting(call, "scan_input_axes", sequences.size()), 0);
      sequences.add(
          setting(
                      call,
                      call.has("directions") ? "directions" : "scan_input_directions",
                      sequences.size())
                  == 0
              ? rows
              : rows.flip(0));
    }
    Scanned<List<Tensor>, List<Tensor>> all =
        Balboa.scan(
            (List<Tensor> state, List<Tensor> rows) -> {
              List<Tensor> next = body.apply(Stream.concat(state.stream(), rows.stream()).toList());
              return new Scanned<>(
                  List.copyOf(next.subList(0, states)),
                  List.copyOf(next.subList(states, next.size())));
            },
            List.copyOf(inputs.subList(0, states)),
            List.copyOf(sequences));
    List<Tensor> results = new ArrayList<>(all.state());
    for (Tensor rows : all.output()) {
      int output = results.size() - states;
      results.add(
          (setting(call, "scan_output_directions", output) == 0 ? rows : rows.flip(0))
              .moveAxis(0, setting(call, "scan_output_axes", output)));
    }
    return results;
  }

  private static int setting(Call call, String attribute, int position) {
    return call.has(attribute) ? Inputs.narrowed(call.integers(attribute)[position]) : 0;
  }
}
