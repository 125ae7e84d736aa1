package dev.balboa.internal.layers;

import static dev.balboa.Balboa.div;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.internal.ops.ChainRule.times;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.ffi.LayerNormalization;
import dev.balboa.ffi.OneDnn;
import dev.balboa.internal.batching.Stacks;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.ops.Reduce;
import dev.balboa.internal.ops.ScaledDistance;
import dev.balboa.internal.ops.Spread;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Bounds;
import dev.balboa.kernels.machine.Workers;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Layer or RMS normalisation along the last axis. The inputs are the rows, and the vectors of their
 * scale and offset, all float32 or all float64.
 *
 * @param centred whether each row's mean is taken off first, which makes it layer normalisation
 * @param epsilon what is added to the mean square
 */
public record RowNorm(boolean centred, double epsilon) implements Op {
  /** Each call to oneDNN takes rows of about this many elements, so few shapes are ever planned. */
  private static final long PART_ELEMENTS = 1 << 15;

  private static final double NANOS_PER_ELEMENT = 0.3;

  /** With less, it would matter that small squares vanish in float32. */
  private static final double LEAST_NATIVE_EPSILON = 1e-30;

  /** Rows before their scale and offset, and the factor that gave each a mean square of 1. */
  private record Standard(Tensor rows, Tensor factor) {}

  /** Calls the op. */
  public Tensor call(Tensor x, Tensor scale, Tensor offset) {
    return Dispatch.callAll(this, x, scale, offset)[0];
  }

  @Override
  public String name() {
    return centred ? "layerNorm" : "rmsNorm";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Channels.require(name(), inputs[0], "scale", inputs[1]);
    Channels.require(name(), inputs[0], "offset", inputs[2]);
    return new Spec[] {Spec.of(inputs[0])};
  }

  @Override
  public Dense[] runAll(Dense[] inputs, Spec[] results) {
    Dense result = tryOneDnn(inputs, results[0]);
    if (result == null) {
      result = (Dense) composed(inputs[0], inputs[1], inputs[2]);
    }
    return new Dense[] {result};
  }

  private @Nullable Dense tryOneDnn(Dense[] inputs, Spec spec) {
    if (spec.dtype() != DType.FLOAT32 || spec.shape().numElements() == 0 || !OneDnn.isAvailable()) {
      return null;
    }
    if (epsilon < LEAST_NATIVE_EPSILON) {
      return null;
    }
    long length = spec.shape().size(-1);
    long rows = spec.shape().numElements() / length;
    long step = Math.clamp(PART_ELEMENTS / length, 1, rows);
    long parts = Math.ceilDiv(rows, step);
    try (LayerNormalization whole = lease(step, length);
        LayerNormalization last = lease(rows - (parts - 1) * step, length);
        Workspace work = new Workspace()) {
      if (whole == null || last == null) {
        return null;
      }
      Dense result = Dense.allocate(spec);
      long x = work.contiguous(inputs[0], DType.FLOAT32);
      long scale = Bounds.check(work.contiguous(inputs[1], DType.FLOAT32), length * Float.BYTES);
      long offset = Bounds.check(work.contiguous(inputs[2], DType.FLOAT32), length * Float.BYTES);
      long y = work.output(result);
      AtomicBoolean isUnfit = new AtomicBoolean();
      Workers.split(
          parts,
          NANOS_PER_ELEMENT * step * length,
          (start, end) -> {
            try (Workspace own = new Workspace()) {
              long scratch = own.temporary(Math.max(whole.scratchBytes(), last.scratchBytes()));
              for (long part = start; part < end; part++) {
                long skipped = part * step * length * Float.BYTES;
                long count = Math.min(step, rows - part * step);
                long bytes = count * length * Float.BYTES;
                (part == parts - 1 ? last : whole)
                    .run(
                        Bounds.check(x + skipped, bytes),
                        scale,
                        offset,
                        Bounds.check(y + skipped, bytes),
                        scratch);
                if (RowOverflow.occurred(x + skipped, y + skipped, offset, count, length)
                    || (centred && FlatRows.anyIn(x + skipped, count, length))) {
                  isUnfit.set(true);
                }
              }
            }
          });
      return isUnfit.get() ? null : result;
    }
  }

  private @Nullable LayerNormalization lease(long rows, long length) {
    LayerNormalization.Kind kind =
        centred ? LayerNormalization.Kind.STANDARD : LayerNormalization.Kind.ROOT_MEAN_SQUARE;
    return LayerNormalization.of(kind, rows, length, (float) epsilon);
  }

  /**
   * Centring twice takes off what rounding the mean has left. The first time also halves the
   * distances, which could overflow, and a quarter of the epsilon makes up for that.
   */
  private Tensor composed(Tensor x, Tensor scale, Tensor offset) {
    Standard standard =
        centred ? new RowNorm(true, epsilon / 4).standardise(halfDistances(x)) : standardise(x);
    return standard.rows().mul(scale).add(offset);
  }

  private static Tensor halfDistances(Tensor x) {
    return ScaledDistance.of(x, x.mean(keepDims(-1)).cast(DType.FLOAT64), Balboa.tensor(0.5));
  }

  private Standard standardise(Tensor x) {
    boolean[] last = Reduce.mark(name(), x, new int[] {-1});
    Tensor mean = centred ? x.mean(keepDims(-1)) : Scalars.ofBits(x.dtype(), 0);
    Tensor wide = div(1, Spread.rootMeanSquare(x, mean, last, Size.of(x, -1).tensor(), epsilon));
    Tensor factor = wide.cast(x.dtype());
    return new Standard(
        centred ? ScaledDistance.of(x, mean.cast(DType.FLOAT64), wide) : x.mul(factor), factor);
  }

  private Tensor centre(Tensor x) {
    return centred ? x.sub(x.mean(keepDims(-1))) : x;
  }

  @Override
  public @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    Tensor g = Objects.requireNonNull(upstream[0]);
    Standard standard = standardise(inputs[0]);
    @Nullable Tensor[] gradients = new Tensor[inputs.length];
    if (wanted[0]) {
      Tensor scaled = times(g, inputs[1]);
      Tensor along = times(scaled, standard.rows()).mean(keepDims(-1));
      gradients[0] = times(centre(scaled).sub(times(along, standard.rows())), standard.factor());
    }
    if (wanted[1]) {
      gradients[1] = Channels.sum(times(g, standard.rows()));
    }
    if (wanted[2]) {
      gradients[2] = Channels.sum(g);
    }
    return gradients;
  }

  @Override
  public Mapped[] batchAll(Size count, Mapped[] inputs) {
    Mapped result =
        inputs[1].hasRows() || inputs[2].hasRows()
            ? Stacks.composed(count, inputs, x -> composed(x.get(0), x.get(1), x.get(2)))
            : Mapped.rows(call(inputs[0].value(), inputs[1].value(), inputs[2].value()));
    return new Mapped[] {result};
  }

  @Override
  public Port[] exportAll(GraphWriter graph, Port[] inputs, Spec[] results) {
    Port last = graph.integers(-1);
    Port x = graph.check().channels(inputs[0], 1, inputs[1], 0);
    x = graph.check().channels(x, 1, inputs[2], 0);
    // In float64 no sum or square of float32 overflows, and the mean has the digits to be taken
    // off.
    Port wide = graph.cast(x, DType.FLOAT64);
    Port rows = centred ? graph.op("Sub", wide, graph.reduce("Mean", wide, last, true)) : wide;
    Port meanSquare = graph.reduce("Mean", graph.op("Square", rows), last, true);
    Port deviation = graph.op("Sqrt", graph.op("AddV2", meanSquare, graph.like(wide, epsilon)));
    Port standard = graph.cast(graph.op("RealDiv", rows, deviation), x.dtype());
    return new Port[] {graph.op("AddV2", graph.op("Mul", standard, inputs[1]), inputs[2])};
  }
}
