package dev.balboa.internal.random;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;
import org.jspecify.annotations.Nullable;

/**
 * Random numbers, as TensorFlow's stateless ops make them. The inputs are two int64 vectors: the
 * key with the number of the draw, and the sizes. Each block of the result depends on its position
 * alone, so threads change nothing.
 *
 * @param kind the distribution
 * @param type float32 or float64, or int64 for plain bits
 */
public record Draw(Kind kind, DType type) implements SimpleOp {
  /** The least uniform number that goes into a logarithm. */
  private static final double LEAST_UNIFORM = 1e-7;

  /** A distribution. */
  public enum Kind {
    /** Every bit pattern alike. */
    BITS("StatelessRandomUniformFullIntV2"),
    /** From 0 up to, but without, 1. */
    UNIFORM("StatelessRandomUniformV2"),
    /** Mean 0 and standard deviation 1. */
    NORMAL("StatelessRandomNormalV2");

    private final String tensorFlowName;

    Kind(String tensorFlowName) {
      this.tensorFlowName = tensorFlowName;
    }
  }

  @Override
  public String name() {
    return "random";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(type, Sizes.shape(name(), inputs[1]));
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    long key = inputs[0].bitsAt(0);
    long draw = inputs[0].bitsAt(1);
    long bytes = Dense.byteSize(type, spec.shape());
    long whole = bytes / Philox.BLOCK_BYTES;
    try (Workspace work = new Workspace()) {
      long output = work.output(result);
      Workers.split(
          whole,
          kind == Kind.NORMAL ? 80 : 15,
          (start, end) -> {
            for (long block = start; block < end; block++) {
              fill(key, draw, block, output + block * Philox.BLOCK_BYTES);
            }
          });
      long last = work.temporary(Philox.BLOCK_BYTES);
      fill(key, draw, whole, last);
      Memory.copy(last, output + whole * Philox.BLOCK_BYTES, bytes % Philox.BLOCK_BYTES);
    }
    return result;
  }

  private void fill(long key, long draw, long block, long address) {
    Philox.generate(key, draw, block, address);
    int size = type.byteSize();
    for (long at = address;
        kind != Kind.BITS && at < address + Philox.BLOCK_BYTES;
        at += 2L * size) {
      double first = uniform(at);
      double second = uniform(at + size);
      if (kind == Kind.NORMAL) {
        // The Box-Muller transform.
        double radius = Math.sqrt(-2 * Math.log(Math.max(first, LEAST_UNIFORM)));
        double angle = 2 * Math.PI * second;
        first = radius * Math.sin(angle);
        second = radius * Math.cos(angle);
      }
      store(at, first);
      store(at + size, second);
    }
  }

  /** Reads one word, or two with the high one first, as the fraction of a float. */
  private double uniform(long address) {
    if (type == DType.FLOAT32) {
      return (Memory.getInt(address) & 0x7f_ffff) * 0x1p-23;
    }
    long high = Memory.getInt(address) & 0xf_ffff;
    return (double) (high << 32 | Integer.toUnsignedLong(Memory.getInt(address + 4))) * 0x1p-52;
  }

  private void store(long address, double value) {
    if (type == DType.FLOAT32) {
      Memory.setFloat(address, (float) value);
    } else {
      Memory.setDouble(address, value);
    }
  }

  @Override
  public @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return null;
  }

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    Port key = graph.cast(graph.gather(inputs[0], graph.integers(0), 0), DType.UINT64);
    Port counter = graph.cast(graph.op("Mul", inputs[0], graph.integers(0, 1)), DType.UINT64);
    int philox = 1;
    return graph
        .node(kind.tensorFlowName, inputs[1], key, counter, graph.int32(philox))
        .attr("dtype", type)
        .attr("Tshape", DType.INT64)
        .output(type);
  }
}
