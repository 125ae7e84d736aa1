package dev.balboa.tensorflow.loaders;

import dev.balboa.tensorflow.export.OpOutputs;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the loader of an op. Each family's {@code find} is a switch on the op's name, so a model
 * pays for creating only the lambdas of its own ops.
 */
public final class Registry {
  /** The commonest come first, so that most models never load the classes of the others. */
  private enum Family {
    UNARY,
    BINARY,
    SHAPE,
    LAYOUT,
    SLICE,
    ACTIVATION,
    REDUCTION,
    PRODUCT,
    CONVOLUTION,
    POOL,
    BATCH_NORM,
    GATHER,
    FILL,
    PAD,
    DIVISION,
    RESIZE,
    SORTING,
    SEGMENT,
    BLOCK,
    DIAGONAL,
    LINALG,
    COMPLEX,
    RANDOM,
    LOSS,
    RECURRENT_CELL,
    PATCH,
    FAKE_QUANT,
    COLOUR,
    NON_MAX_SUPPRESSION,
    LOCAL_RESPONSE_NORM,
    SPARSE,
    RAGGED,
    COUNT,
    AUDIO,
    WARP,
    QUANTIZE,
    QUANTIZED_LAYER,
    FUSED;

    @Nullable NodeLoader find(String op) {
      return switch (this) {
        case UNARY -> UnaryLoaders.find(op);
        case BINARY -> BinaryLoaders.find(op);
        case SHAPE -> ShapeLoaders.find(op);
        case LAYOUT -> LayoutLoaders.find(op);
        case SLICE -> SliceLoaders.find(op);
        case ACTIVATION -> ActivationLoaders.find(op);
        case REDUCTION -> ReductionLoaders.find(op);
        case PRODUCT -> ProductLoaders.find(op);
        case CONVOLUTION -> ConvolutionLoaders.find(op);
        case POOL -> PoolLoaders.find(op);
        case BATCH_NORM -> BatchNormLoaders.find(op);
        case GATHER -> GatherLoaders.find(op);
        case FILL -> FillLoaders.find(op);
        case PAD -> PadLoaders.find(op);
        case DIVISION -> DivisionLoaders.find(op);
        case RESIZE -> ResizeLoaders.find(op);
        case SORTING -> SortingLoaders.find(op);
        case SEGMENT -> SegmentLoaders.find(op);
        case BLOCK -> BlockLoaders.find(op);
        case DIAGONAL -> DiagonalLoaders.find(op);
        case LINALG -> LinalgLoaders.find(op);
        case COMPLEX -> ComplexLoaders.find(op);
        case RANDOM -> RandomLoaders.find(op);
        case LOSS -> LossLoaders.find(op);
        case RECURRENT_CELL -> RecurrentCellLoaders.find(op);
        case PATCH -> PatchLoaders.find(op);
        case FAKE_QUANT -> FakeQuantLoaders.find(op);
        case COLOUR -> ColourLoaders.find(op);
        case NON_MAX_SUPPRESSION -> NonMaxSuppressionLoaders.find(op);
        case LOCAL_RESPONSE_NORM -> LocalResponseNorm.find(op);
        case SPARSE -> SparseLoaders.find(op);
        case RAGGED -> RaggedLoaders.find(op);
        case COUNT -> CountLoaders.find(op);
        case AUDIO -> AudioLoaders.find(op);
        case WARP -> WarpLoaders.find(op);
        case QUANTIZE -> QuantizeLoaders.find(op);
        case QUANTIZED_LAYER -> QuantizedLayerLoaders.find(op);
        case FUSED -> FusedLoaders.find(op);
      };
    }
  }

  /** The users' loaders, and the built-in ones that have been looked up. */
  private static final Map<String, NodeLoader> LOADERS = new ConcurrentHashMap<>();

  private static final Set<String> USERS = ConcurrentHashMap.newKeySet();

  private Registry() {}

  /** Adds or replaces a loader. */
  public static void register(String op, NodeLoader loader) {
    LOADERS.put(op, loader);
    USERS.add(op);
  }

  /** Returns whether a user has registered an op's loader. */
  public static boolean isUsers(String op) {
    return USERS.contains(op);
  }

  /** Returns an op's loader, if it has one. */
  public static Optional<NodeLoader> find(String op) {
    return Optional.ofNullable(LOADERS.computeIfAbsent(op, Registry::builtIn));
  }

  /** Returns what a node's attributes would mean to another op, which has a loader. */
  public static Operation as(String op, int inputCount, NodeView node) {
    return find(op)
        .orElseThrow()
        .load(new NodeView(node.def().toBuilder().setOp(op).build()).withInputCount(inputCount));
  }

  /** Returns the ops that have a loader. */
  public static Set<String> ops() {
    Set<String> ops = new HashSet<>(LOADERS.keySet());
    // TensorFlow's optimiser writes these, which its list of public ops leaves out.
    ops.addAll(List.of("_FusedConv2D", "_FusedDepthwiseConv2dNative", "_FusedMatMul"));
    OpOutputs.ops().filter(op -> find(op).isPresent()).forEach(ops::add);
    return ops;
  }

  private static @Nullable NodeLoader builtIn(String op) {
    for (Family family : Family.values()) {
      NodeLoader loader = family.find(op);
      if (loader != null) {
        return loader;
      }
    }
    return null;
  }
}
