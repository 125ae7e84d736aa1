package dev.balboa.tensorflow.builtins;

import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.text.TextLoader;
import dev.balboa.tensorflow.text.TextOperation;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides how a node on strings runs. */
final class StringKernels {
  /** The ops that only move, pad or compare elements, and so can work on the strings' numbers. */
  private static final Pattern MOVES =
      Pattern.compile(
          "Reshape|Squeeze|ExpandDims|Shape|ShapeN|Size|Rank|EnsureShape|StopGradient|PreventGradient|Transpose|Tile|BroadcastTo|Fill|ZerosLike|Empty|OneHot"
              + "|Pack|Unpack|Concat|ConcatV2|Split|SplitV|Slice|StridedSlice|Reverse|ReverseV2|ReverseSequence|Roll|Pad|PadV2|MirrorPad"
              + "|Gather|GatherV2|GatherNd|TensorScatterUpdate|DynamicPartition|DynamicStitch|ParallelDynamicStitch|RandomShuffle"
              + "|Select|SelectV2|Equal|NotEqual|Unique|UniqueWithCounts|ListDiff|ReadVariableOp|ResourceGather|ResourceGatherNd"
              + "|SparseToDense|SparseReorder|SparseFillEmptyRows|SparseConcat|SparseSlice|RaggedGather|RaggedTensorToTensor|RaggedTensorToSparse"
              + "|EmptyTensorList|TensorList\\w+|TensorArray\\w+");

  private StringKernels() {}

  /** Returns a node's kernel, if it reads or makes the strings themselves. */
  static @Nullable Kernel find(NodeView node) {
    if (node.op().matches("Add|AddV2") && hasStrings(node)) {
      return kernel(TextLoader.concatenation());
    }
    TextLoader loader = TextLoader.find(node.op());
    return loader == null ? null : kernel(loader.load(node));
  }

  private static Kernel kernel(TextOperation operation) {
    return in -> in.outputs(operation.apply(in));
  }

  /** Returns a node that moves strings as one that moves their numbers, and any other as it is. */
  static NodeView onNumbers(NodeView node) {
    if (!hasStrings(node) || !MOVES.matcher(node.op()).matches()) {
      return node;
    }
    NodeDef.Builder def = node.def().toBuilder();
    node.def()
        .getAttrMap()
        .forEach((name, value) -> {
          if (value.getType() == DataType.DT_STRING) {
            def.putAttr(name, AttrValue.newBuilder().setType(DataType.DT_INT32).build());
          }
        });
    return new NodeView(def.build()).withInputCount(node.inputCount());
  }

  private static boolean hasStrings(NodeView node) {
    return node.def().getAttrMap().values().stream()
        .anyMatch(value -> value.getType() == DataType.DT_STRING);
  }
}
