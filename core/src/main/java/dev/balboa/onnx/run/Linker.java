package dev.balboa.onnx.run;

import dev.balboa.Tensor;
import dev.balboa.internal.loading.MissingOps;
import dev.balboa.onnx.nodes.Block;
import dev.balboa.onnx.nodes.LocalFunction;
import dev.balboa.onnx.nodes.OnnxNode;
import dev.balboa.onnx.ops.Operator;
import dev.balboa.onnx.ops.Operators;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the nodes that a run needs, and an operator for each. It notes all that cannot run. */
final class Linker {
  private static final int OLDEST_OPSET = 7;
  private static final int NEWEST_OPSET = 26;
  private static final int MOST_DEPTH = 100;

  /** These have meant the same since the first opset. */
  private static final Set<String> UNCHANGED =
      Set.of(
          "Not",
          "Identity",
          "Constant",
          "Shape",
          "Size",
          "Transpose",
          "Flatten",
          "Gather",
          "MatMul",
          "Conv",
          "Softmax");

  /** Functions that call each other twice would otherwise make a small file take for ever. */
  private static final int MOST_NODES = 1_000_000;

  private final Map<String, LocalFunction> functions;
  private final MissingOps missing = new MissingOps();
  private int depth;
  private int count;

  Linker(Map<String, LocalFunction> functions) {
    this.functions = functions;
  }

  MissingOps missing() {
    return missing;
  }

  /** Returns a program from a block's inputs, and then its captures, to its outputs. */
  Program link(Block block) {
    return link(
        block,
        Stream.concat(Block.names(block.inputs()).stream(), block.captures().stream()).toList(),
        Block.names(block.outputs()));
  }

  Program link(Block block, List<String> feeds, List<String> fetches) {
    count += block.nodes().size() + 1;
    if (++depth > MOST_DEPTH || count > MOST_NODES) {
      throw new IllegalArgumentException(
          "its graphs and functions nest more than %s deep, or come to over %s nodes."
              .formatted(MOST_DEPTH, MOST_NODES));
    }
    Set<String> fed = Set.copyOf(feeds);
    Set<String> needed = new HashSet<>(fetches);
    List<OnnxNode> nodes = new ArrayList<>();
    Fusions fusions = new Fusions(block, fed);
    for (OnnxNode written : block.nodes().reversed()) {
      if (written.outputs().stream()
          .anyMatch(name -> needed.contains(name) && !fed.contains(name))) {
        nodes.add(fusions.apply(written));
        needed.addAll(nodes.getLast().reads());
      }
    }
    needed.removeAll(fed);
    Map<String, Tensor> constants = constants(block, needed);
    List<Program.Step> steps = nodes.reversed().stream().map(node -> step(node, block)).toList();
    depth--;
    return new Program(feeds, constants, steps, fetches);
  }

  private Map<String, Tensor> constants(Block block, Set<String> needed) {
    Map<String, Tensor> constants = new HashMap<>();
    block
        .constants()
        .forEach((name, value) -> {
          if (needed.contains(name) && value instanceof OnnxNode.Unusable(String reason)) {
            missing.add("A constant: " + reason, name);
          } else if (needed.contains(name)) {
            constants.put(name, (Tensor) value);
          }
        });
    Block.names(block.inputs()).stream()
        .filter(name -> needed.contains(name) && !block.constants().containsKey(name))
        .forEach(name -> missing.add("An input: it is not fed.", name));
    return constants;
  }

  private Program.Step step(OnnxNode node, Block block) {
    try {
      checkTypes(node, block);
      LocalFunction function = functions.get(node.op());
      return function != null ? call(node, function) : standard(node);
    } catch (IllegalArgumentException problem) {
      if (depth > MOST_DEPTH || count > MOST_NODES) {
        throw problem;
      }
      missing.add(node.op(), node.name(), problem);
      return new Program.Step(node, node.inputs(), _ -> List.of(), false);
    }
  }

  private static void checkTypes(OnnxNode node, Block block) {
    for (Object attribute : node.attributes().values()) {
      if (attribute instanceof OnnxNode.Unusable(String reason)) {
        throw new IllegalArgumentException(reason);
      }
    }
    // Any other op would take the wider type's range and rounding for the constant's own.
    if (!node.op().equals("DequantizeLinear")
        && !node.op().equals("Cast")
        && node.reads().stream().anyMatch(block.widened()::contains)) {
      throw new IllegalArgumentException(
          "types of 4 bits, and floats of 8, can only be cast or dequantised.");
    }
  }

  private Program.Step call(OnnxNode node, LocalFunction function) {
    Block body = function.boundTo(node);
    List<String> given = node.inputs().stream().filter(name -> !name.isEmpty()).toList();
    if (!body.captures().isEmpty() || given.size() != body.inputs().size()) {
      throw new IllegalArgumentException("its inputs are not those that the function reads.");
    }
    Program program = link(body);
    return new Program.Step(node, given, call -> program.run(call.inputs()), false);
  }

  private Program.Step standard(OnnxNode node) {
    boolean isControl =
        node.op().equals("If") || node.op().equals("Loop") || node.op().equals("Scan");
    Operator operator = isControl ? ControlOps.operator(node, this::link) : Operators.find(node);
    if ((node.version() < OLDEST_OPSET && !UNCHANGED.contains(node.op()))
        || node.version() > NEWEST_OPSET) {
      throw new IllegalArgumentException(
          "opset %s is not supported, only %s to %s."
              .formatted(node.version(), OLDEST_OPSET, NEWEST_OPSET));
    }
    List<String> operands = isControl ? ControlOps.operands(node) : node.inputs();
    return new Program.Step(node, operands, operator, !isControl && !Operators.isRandom(node.op()));
  }
}
