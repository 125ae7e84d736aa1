package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.kernels.machine.Workers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes each block of rows through several tasks while it is in the cache, on one thread. What only
 * those tasks read never exists as a whole.
 */
final class BlockStep implements Step {
  /** The bytes of a block, of all its tensors together: under half of a level 2 cache. */
  private static final double BLOCK_BYTES = 400 << 10;

  /** About how quickly kernels pass over what is in the cache. */
  private static final double BYTES_PER_NANO = 20;

  /** A task, and how it runs on a block. */
  record Member(Task task, RowWise form) {
    boolean isView() {
      return task.settledOp() instanceof Reshape;
    }

    /** Returns the tensors of which it reads or writes rows. */
    List<Value> cutValues() {
      List<Value> cut = new ArrayList<>();
      for (int i = 0; i < task.inputs().size(); i++) {
        Value input = task.inputs().get(i);
        if (form.isCut().get(i) && !cut.contains(input)) {
          cut.add(input);
        }
      }
      if (!form.isSum()) {
        cut.add(task.result());
      }
      return cut;
    }
  }

  private final List<Member> members;
  private final long rows;
  private final long blockRows;
  private final double rowNanos;

  /** The step's inputs, and then each member's result. A value's slot is its position here. */
  private final List<Value> values;

  private final Map<Value, Integer> slots = new HashMap<>();
  private final int inputCount;
  private final int[][] reads;
  private final int[] outputs;

  /** For each member whose result stays inside, the scratch buffer that holds it. */
  private final int[] scratchOf;

  /** The bytes that each of those buffers has for a row. */
  private final List<Long> scratchBytes = new ArrayList<>();

  private BlockStep(List<Member> members, long rows, List<Value> inputs, List<Value> results) {
    this.members = members;
    this.rows = rows;
    this.values =
        Stream.concat(inputs.stream(), members.stream().map(member -> member.task().result()))
            .toList();
    values.forEach(value -> slots.put(value, slots.size()));
    this.inputCount = inputs.size();
    this.reads =
        members.stream().map(member -> slotsOf(member.task().inputs())).toArray(int[][]::new);
    this.outputs = slotsOf(results);
    this.scratchOf = new int[members.size()];
    shareScratch();
    double bytes =
        scratchBytes.stream().mapToDouble(perRow -> (double) perRow * rows).sum() + outerBytes();
    this.rowNanos = passedBytes(members) / rows / BYTES_PER_NANO;
    // A power of two keeps vectors aligned, and leaves no tails.
    this.blockRows = Long.highestOneBit(Math.clamp((long) (BLOCK_BYTES / bytes * rows), 1, rows));
  }

  /**
   * Returns the one task that does the work of some members, of whose results it gives those that
   * are needed.
   */
  static Task task(List<Member> members, long rows, Predicate<Value> isNeeded) {
    List<Value> made = members.stream().map(member -> member.task().result()).toList();
    Set<Value> read = new LinkedHashSet<>();
    members.forEach(member -> read.addAll(member.task().inputs()));
    made.forEach(read::remove);
    List<Value> inputs = List.copyOf(read);
    List<Value> results = made.stream().filter(isNeeded).toList();
    return new Task(new BlockStep(members, rows, inputs, results), inputs, results);
  }

  /** Returns the bytes of the rows that some members read and write, each time that they do. */
  static double passedBytes(List<Member> members) {
    double bytes = 0;
    for (Member member : members) {
      for (Value value : member.cutValues()) {
        bytes += value.bytes();
      }
    }
    return bytes;
  }

  private int[] slotsOf(List<Value> some) {
    int[] found = new int[some.size()];
    Arrays.setAll(found, i -> Objects.requireNonNull(slots.get(some.get(i))));
    return found;
  }

  /** Gives each inner result a buffer whose last reader has run. */
  private void shareScratch() {
    int[] busyUntil = new int[members.size()];
    int[] lastReads = lastReads();
    for (int at = 0; at < members.size(); at++) {
      Value value = values.get(inputCount + at);
      if (!isOutput(inputCount + at)) {
        int free = 0;
        while (free < scratchBytes.size() && busyUntil[free] >= at) {
          free++;
        }
        if (free == scratchBytes.size()) {
          scratchBytes.add(0L);
        }
        scratchBytes.set(
            free,
            Math.max(scratchBytes.get(free), Dense.byteSize(value.dtype(), value.shape()) / rows));
        scratchOf[at] = free;
        busyUntil[free] = lastReads[at];
      }
    }
  }

  /** Returns the last member that reads each one's result, or a view of it. */
  private int[] lastReads() {
    int[] last = new int[members.size()];
    for (int at = last.length - 1; at >= 0; at--) {
      for (int slot : reads[at]) {
        if (slot >= inputCount) {
          last[slot - inputCount] =
              Math.max(
                  last[slot - inputCount], members.get(at).isView() ? Math.max(at, last[at]) : at);
        }
      }
    }
    return last;
  }

  private boolean isOutput(int slot) {
    for (int output : outputs) {
      if (output == slot) {
        return true;
      }
    }
    return false;
  }

  /** Returns the bytes of the inputs and results whose rows pass through the cache. */
  private double outerBytes() {
    Set<Value> cut = new HashSet<>();
    members.forEach(member -> cut.addAll(member.cutValues()));
    double bytes = 0;
    for (int slot = 0; slot < values.size(); slot++) {
      if ((slot < inputCount || isOutput(slot)) && cut.contains(values.get(slot))) {
        bytes += values.get(slot).bytes();
      }
    }
    return bytes;
  }

  private Member makerOf(int slot) {
    return members.get(slot - inputCount);
  }

  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    long blocks = Math.ceilDiv(rows, blockRows);
    @Nullable Dense[] wholes = Arrays.copyOf(inputs, values.size());
    for (int slot : outputs) {
      wholes[slot] = target(slot, inputs, blocks, buffers);
    }
    // With few blocks, the workers share each kernel instead.
    Workers.split(
        blocks,
        blocks < Workers.count() ? 0 : rowNanos * blockRows,
        (first, last) -> runBlocks(wholes, first, last));
    Dense[] results = new Dense[outputs.length];
    for (int i = 0; i < results.length; i++) {
      Dense whole = Objects.requireNonNull(wholes[outputs[i]]);
      results[i] = makerOf(outputs[i]).form().isSum() ? total(whole, buffers) : whole;
    }
    Buffers.release(inputs);
    return results;
  }

  /** Returns where a result goes: over an input that nothing else needs, if there is one. */
  private Dense target(int slot, Dense[] inputs, long blocks, Buffers buffers) {
    Spec spec = values.get(slot).spec();
    if (makerOf(slot).form().isSum()) {
      return Buffers.pinned(
          new Spec(spec.dtype(), Shape.vector(blocks).concatenateWith(spec.shape())));
    }
    for (int read : reads[slot - inputCount]) {
      if (read < inputCount
          && makerOf(slot).task().step() instanceof MapStep
          && values.get(read).spec().equals(spec)
          && inputs[read].isContiguous()
          && isLastReadBy(slot - inputCount, read)
          && buffers.mayOverwrite(inputs[read])) {
        Buffers.retain(inputs[read]);
        return inputs[read].sameView();
      }
    }
    return Buffers.pinned(spec);
  }

  /**
   * Returns whether no member reads an input's rows after one has, and none reads other rows than
   * the block's.
   */
  private boolean isLastReadBy(int member, int slot) {
    for (int other = 0; other < reads.length; other++) {
      for (int i = 0; i < reads[other].length; i++) {
        if (reads[other][i] == slot
            && (other > member || !members.get(other).form().isCut().get(i))) {
          return false;
        }
      }
    }
    return true;
  }

  private static Dense total(Dense partialSums, Buffers buffers) {
    boolean[] first = new boolean[partialSums.rank()];
    first[0] = true;
    Reduce sum = new Reduce("sum", Reducer.SUM, first, false, partialSums.dtype());
    return ReduceStep.of(sum, Spec.of(partialSums), LoopOp.rowOf(partialSums))
        .run(new Dense[] {partialSums}, buffers)[0];
  }

  private void runBlocks(@Nullable Dense[] wholes, long first, long last) {
    Dense[] scratch = new Dense[scratchBytes.size()];
    Arrays.setAll(
        scratch,
        i -> Dense.pinned(new Spec(DType.UINT8, Shape.vector(scratchBytes.get(i) * blockRows))));
    try {
      for (long block = first; block < last; block++) {
        runBlock(wholes, scratch, block);
      }
    } finally {
      Stream.of(scratch).forEach(place -> place.storage().recycle());
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void runBlock(@Nullable Dense[] wholes, Dense[] scratch, long block) {
    long start = block * blockRows;
    long count = Math.min(blockRows, rows - start);
    Dense[] made = new Dense[members.size()];
    for (int at = 0; at < made.length; at++) {
      RowWise form = members.get(at).form();
      Dense[] inputs = new Dense[reads[at].length];
      for (int i = 0; i < inputs.length; i++) {
        int slot = reads[at][i];
        inputs[i] =
            slot >= inputCount ? made[slot - inputCount] : Objects.requireNonNull(wholes[slot]);
        inputs[i] =
            slot < inputCount && form.isCut().get(i) ? inputs[i].rows(start, count) : inputs[i];
      }
      Dense whole = wholes[inputCount + at];
      Dense place =
          whole == null
              ? scratch[scratchOf[at]].reinterpreted(
                  RowWise.withRows(values.get(inputCount + at).spec(), count))
              : form.isSum() ? whole.row(block) : whole.rows(start, count);
      made[at] = form.kernel().run(inputs, place, count);
      if (whole != null && made[at] != place) {
        SliceUpdate.copyInto(place, made[at]);
      }
    }
  }

  @Override
  public String describe() {
    return "blocks" + members.stream().map(member -> member.task().step().describe()).toList();
  }

  @Override
  public boolean canFail() {
    return members.stream().anyMatch(member -> member.task().step().canFail());
  }
}
