package dev.balboa.internal.cpu.matmul;

import static dev.balboa.internal.cpu.matmul.MatrixProducts.matrix;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.cpu.ArithmeticKernels;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.Softmax;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Attention and its gradients, for a block of one head's queries at a time. Only that block's
 * scores exist, so memory grows with the length and not with its square, and keys that none of the
 * block may see are skipped.
 */
public final class AttentionKernel {
  /**
   * Enough rows that packing the keys costs little, and few enough to waste little above the
   * diagonal.
   */
  private static final int BLOCK = 96;

  /** With fewer tasks than this, the workers share each product instead. */
  private static final int FEWEST_TASKS = 4;

  private static final PerType<Steps> STEPS = new PerType<>(Steps::new);

  /**
   * What the operands do not say.
   *
   * @param group how many query heads share each head of keys
   * @param scale the factor of the scores
   * @param reach how far past its own position a query sees
   */
  public record Settings(long group, double scale, long reach) {}

  /** Some of a head's queries, and how many keys the last of them sees. */
  private record Block(long head, long first, int rows, long keys) {}

  private final Settings settings;
  private final DType type;
  private final int size;
  private final Steps steps;
  private final long[] heads;
  private final long[] keyHeads;
  private final long headCount;
  private final long queries;
  private final long keys;
  private final long depth;
  private final long width;
  private final Operand query;
  private final Operand key;
  private final Operand value;
  private final @Nullable Operand mask;
  private final boolean hasBias;
  private final Matrix scale;

  /**
   * A block's length of true bytes, and as many false ones. Each row of a causal mask is a window
   * on it.
   */
  private final long staircase;

  /**
   * Takes operands that are not empty.
   *
   * @param mask of bools or of the query's type, if there is one
   */
  public AttentionKernel(
      Workspace work,
      Settings settings,
      Shape scores,
      List<Dense> queryKeyValue,
      @Nullable Dense mask) {
    int rank = scores.rank();
    this.settings = settings;
    this.type = queryKeyValue.getFirst().dtype();
    this.size = type.byteSize();
    this.steps = STEPS.get(type);
    this.heads = scores.slice(0, rank - 2).toArray();
    this.keyHeads = heads.clone();
    if (rank > 2) {
      keyHeads[rank - 3] /= settings.group();
    }
    this.headCount = Shape.of(heads).numElements();
    this.queries = scores.size(-2);
    this.keys = scores.size(-1);
    this.depth = queryKeyValue.get(0).size(-1);
    this.width = queryKeyValue.get(2).size(-1);
    this.query = work.broadcast(queryKeyValue.get(0), rank);
    this.key = work.broadcast(queryKeyValue.get(1), rank);
    this.value = work.broadcast(queryKeyValue.get(2), rank);
    this.mask = mask == null ? null : work.broadcast(mask, rank);
    this.hasBias = mask != null && mask.dtype() != DType.BOOL;
    this.scale = new Matrix(work.temporary(size), 0, 0);
    Memory.setBits(
        scale.address(),
        size,
        type == DType.FLOAT32
            ? Float.floatToRawIntBits((float) settings.scale())
            : Double.doubleToRawLongBits(settings.scale()));
    this.staircase = work.temporary(2 * BLOCK);
    for (int i = 0; i < 2 * BLOCK; i++) {
      Memory.setBits(staircase + i, 1, i < BLOCK ? 1 : 0);
    }
  }

  /** Writes the dense result. */
  public void forward(Operand result) {
    long blocks = Math.ceilDiv(queries, BLOCK);
    long tasks = headCount * blocks;
    share(
        tasks,
        nanos() / tasks,
        task -> {
          // Causal blocks grow with their position, so early and late ones take turns.
          long turn = task % blocks;
          Block block =
              block(task / blocks, (turn % 2 == 0 ? turn / 2 : blocks - 1 - turn / 2) * BLOCK);
          Matrix mixed = rowsOf(result, block);
          try (Workspace work = new Workspace()) {
            if (block.keys() > 0) {
              Matrix weights = weights(work, block, scaledQueries(work, block));
              multiply(
                  tasks,
                  new Gemm(type, block.rows(), width, block.keys()),
                  mixed,
                  weights,
                  sharedBy(value, block),
                  false);
            }
          }
          clearBlindRows(block, mixed, width);
        });
  }

  /**
   * Writes the dense gradients of the query, key and value, each with the whole batch of the
   * result.
   */
  public void backward(Operand result, Operand upstream, List<Operand> gradients) {
    long tasks = headCount / settings.group();
    share(
        tasks,
        2.5 * nanos() / tasks,
        task -> {
          Memory.clear(matrix(gradients.get(1), keyHeads, task).address(), keys * depth * size);
          Memory.clear(matrix(gradients.get(2), keyHeads, task).address(), keys * width * size);
          for (long head = task * settings.group(); head < (task + 1) * settings.group(); head++) {
            for (long first = 0; first < queries; first += BLOCK) {
              Block block = block(head, first);
              if (block.keys() > 0) {
                addGradients(block, rowsOf(result, block), rowsOf(upstream, block), gradients);
              }
              clearBlindRows(block, rowsOf(gradients.getFirst(), block), depth);
            }
          }
        });
  }

  private void addGradients(Block block, Matrix result, Matrix upstream, List<Operand> gradients) {
    long tasks = headCount / settings.group();
    int rows = block.rows();
    long seen = block.keys();
    try (Workspace work = new Workspace()) {
      Matrix scaled = scaledQueries(work, block);
      Matrix weights = weights(work, block, scaled);
      multiply(
          tasks,
          new Gemm(type, seen, width, rows),
          sharedBy(gradients.get(2), block),
          weights.transposed(),
          upstream,
          true);

      Matrix slopes = temporary(work, rows, seen);
      multiply(
          tasks,
          new Gemm(type, rows, seen, width),
          slopes,
          upstream,
          sharedBy(value, block).transposed(),
          false);
      Matrix mean = new Matrix(work.temporary((long) rows * size), size, 0);
      MatrixProducts.dot(type, type)
          .run(
              new long[] {rows, width},
              new boolean[] {false, true},
              mean.address(),
              upstream.operand(),
              result.operand());
      map(steps.throughSoftmax, rows, seen, slopes, slopes, mean, weights);

      Matrix ofQuery = rowsOf(gradients.getFirst(), block);
      multiply(
          tasks,
          new Gemm(type, seen, depth, rows),
          sharedBy(gradients.get(1), block),
          slopes.transposed(),
          scaled,
          true);
      multiply(
          tasks, new Gemm(type, rows, depth, seen), ofQuery, slopes, sharedBy(key, block), false);
      map(ArithmeticKernels.MUL.get(type), rows, depth, ofQuery, ofQuery, scale);
    }
  }

  private Matrix scaledQueries(Workspace work, Block block) {
    Matrix scaled = temporary(work, block.rows(), depth);
    map(ArithmeticKernels.MUL.get(type), block.rows(), depth, scaled, rowsOf(query, block), scale);
    return scaled;
  }

  /** Returns the softmax of a block's masked scores. */
  private Matrix weights(Workspace work, Block block, Matrix scaled) {
    Matrix scores = temporary(work, block.rows(), block.keys());
    multiply(
        headCount,
        new Gemm(type, block.rows(), block.keys(), depth),
        scores,
        scaled,
        sharedBy(key, block).transposed(),
        false);
    if (mask != null) {
      map(
          hasBias ? steps.bias : steps.hide,
          block.rows(),
          block.keys(),
          scores,
          scores,
          rowsOf(mask, block));
    }
    long seenByAll = block.first() + settings.reach() + 1;
    long from = Math.max(0, seenByAll);
    if (from < block.keys()) {
      Matrix visible = new Matrix(staircase + BLOCK, -1, 1).from(0, from - seenByAll);
      map(
          steps.hide,
          block.rows(),
          block.keys() - from,
          scores.from(0, from),
          scores.from(0, from),
          visible);
    }
    (type == DType.FLOAT32 ? Softmax.FLOAT32 : Softmax.FLOAT64)
        .run(block.rows(), block.keys(), 1, false, scores.address(), scores.address());
    clearBlindRows(block, scores, block.keys());
    return scores;
  }

  /** Puts zeros in the rows of the queries that see no key. */
  private void clearBlindRows(Block block, Matrix rows, long length) {
    for (int row = 0;
        row < block.rows() && (mask != null || block.first() + row + settings.reach() < 0);
        row++) {
      if (!seesAny(block, row)) {
        Memory.clear(rows.from(row, 0).address(), length * size);
      }
    }
  }

  private boolean seesAny(Block block, int row) {
    long count = Math.min(keys, block.first() + row + settings.reach() + 1);
    if (mask == null || count <= 0) {
      return count > 0;
    }
    Matrix entries = rowsOf(mask, block);
    // Most masks let a query see itself, or the first key.
    if (isVisible(entries.from(row, Math.min(block.first() + row, count - 1)).address())) {
      return true;
    }
    for (long column = 0; column < count; column++) {
      if (isVisible(entries.from(row, column).address())) {
        return true;
      }
    }
    return false;
  }

  private boolean isVisible(long entry) {
    return hasBias
        ? (type == DType.FLOAT32 ? Memory.getFloat(entry) : Memory.getDouble(entry))
            != Double.NEGATIVE_INFINITY
        : Memory.getBits(entry, 1) != 0;
  }

  private Block block(long head, long first) {
    int rows = (int) Math.min(BLOCK, queries - first);
    return new Block(head, first, rows, Math.clamp(first + rows + settings.reach(), 0, keys));
  }

  private double nanos() {
    return headCount * (new Gemm(type, queries, keys, depth + width).nanos() + 2000);
  }

  private static void share(long tasks, double nanos, LongConsumer task) {
    Workers.split(
        tasks,
        tasks < FEWEST_TASKS ? 0 : nanos,
        (start, end) -> LongStream.range(start, end).forEach(task));
  }

  /** The choice depends on the sizes alone, since it changes the rounding. */
  private static void multiply(
      long tasks, Gemm product, Matrix result, Matrix a, Matrix b, boolean adds) {
    if (tasks < FEWEST_TASKS) {
      product.runPacked(result, a, b, adds);
    } else {
      product.runAlone(result, a, b, adds);
    }
  }

  private static void map(Elementwise kernel, long rows, long columns, Matrix... operands) {
    Operand[] all = new Operand[operands.length];
    Arrays.setAll(all, i -> operands[i].operand());
    kernel.run(new long[] {rows, columns}, all);
  }

  private Matrix temporary(Workspace work, long rows, long columns) {
    return new Matrix(work.temporary(rows * columns * size), columns * size, size);
  }

  private Matrix rowsOf(Operand stack, Block block) {
    return matrix(stack, heads, block.head()).from(block.first(), 0);
  }

  private Matrix sharedBy(Operand stack, Block block) {
    return matrix(stack, keyHeads, block.head() / settings.group());
  }

  /** The element-wise steps. Each takes the scores, or their gradients, first. */
  private static final class Steps {
    final Elementwise hide;
    final Elementwise bias;
    final Elementwise throughSoftmax;

    Steps(DType type) {
      Element e = Types.element(type);
      double hidden = Double.NEGATIVE_INFINITY;
      hide =
          Elementwise.of(
              "hide",
              List.of(e, Element.BOOL),
              e,
              x -> x.get(1).select(x.get(0), x.get(0).like(hidden)));
      bias =
          Elementwise.of(
              "bias",
              List.of(e, e),
              e,
              x -> x.get(1).eq(hidden).select(x.get(1), x.get(0).add(x.get(1))));
      throughSoftmax =
          Elementwise.of(
              "throughSoftmax", List.of(e, e, e), e, x -> x.get(0).sub(x.get(1)).mul(x.get(2)));
    }
  }
}
