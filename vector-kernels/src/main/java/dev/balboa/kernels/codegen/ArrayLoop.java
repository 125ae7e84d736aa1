package dev.balboa.kernels.codegen;

import static dev.balboa.kernels.codegen.ArrayProgram.BLOCK;

import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.machine.Memory;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Does a vector loop's work until that is compiled: it copies a block of each operand into a Java
 * array, and takes the formula's steps one at a time over the block.
 *
 * <p>A loop of the formula's own would start in the interpreter, and wait for both compilers. The
 * passes are shared, so a new formula runs on compiled code from its first element. They do the
 * same operations as the scalar twin, and give the same bits.
 */
public final class ArrayLoop implements Loop {
  private final ArrayProgram program;
  private final boolean folds;
  private final int outputs;
  private final ValueLayout[] layouts;

  /** Held weakly, as most formulas soon have no more use for theirs. */
  private final Queue<Reference<ArrayProgram.Frame>> idle = new ConcurrentLinkedQueue<>();

  private ArrayLoop(Codelet codelet, List<Element> operands, boolean folds) {
    this.program = new ArrayProgram(codelet);
    this.folds = folds;
    this.outputs = codelet.outputs().size();
    this.layouts = new ValueLayout[operands.size()];
    for (int i = 0; i < layouts.length; i++) {
      layouts[i] = layout(operands.get(i));
    }
  }

  /** Returns a stand-in for {@link FormulaLoops#vectorMap}. */
  public static Loop map(Codelet codelet) {
    return new ArrayLoop(codelet, codelet.operands(), false);
  }

  /** Returns a stand-in for a vector {@link FormulaLoops#fold}. */
  public static Loop fold(Codelet formula) {
    return new ArrayLoop(formula, formula.inputs(), true);
  }

  private static ValueLayout layout(Element element) {
    return switch (Emitter.storedKind(element)) {
      case BYTE -> ValueLayout.JAVA_BYTE;
      case SHORT -> ValueLayout.JAVA_SHORT_UNALIGNED;
      case LONG -> ValueLayout.JAVA_LONG_UNALIGNED;
      case FLOAT -> ValueLayout.JAVA_FLOAT_UNALIGNED;
      case DOUBLE -> ValueLayout.JAVA_DOUBLE_UNALIGNED;
      default -> ValueLayout.JAVA_INT_UNALIGNED;
    };
  }

  @Override
  public void run(long[] operands, int rows, int columns, int depth) {
    ArrayProgram.Frame frame = takeFrame();
    int height = rowsAreApart(operands, columns) ? Math.max(1, BLOCK / columns) : 1;
    for (int row = 0; row < rows; row += height) {
      for (int column = 0; column < columns; column += BLOCK) {
        Block block =
            new Block(
                operands,
                row,
                Math.min(height, rows - row),
                column,
                Math.min(BLOCK, columns - column));
        if (folds) {
          fold(frame, block, depth);
        } else {
          map(frame, block);
        }
      }
    }
    idle.add(new WeakReference<>(frame));
  }

  private ArrayProgram.Frame takeFrame() {
    Reference<ArrayProgram.Frame> kept = idle.poll();
    ArrayProgram.Frame frame = kept == null ? null : kept.get();
    return frame == null ? program.new Frame() : frame;
  }

  /** Rows that write to the same place, as a running total's do, must be taken in turn. */
  private boolean rowsAreApart(long[] operands, int columns) {
    for (int i = 0; i < outputs; i++) {
      if (Math.abs(operands[i * FIELDS + ROW]) < columns * layouts[i].byteSize()) {
        return false;
      }
    }
    return columns > 0;
  }

  private void map(ArrayProgram.Frame frame, Block block) {
    for (int i = outputs; i < layouts.length; i++) {
      block.read(i, 0, layouts[i], frame.input(i - outputs));
    }
    frame.run(block.size());
    for (int i = 0; i < outputs; i++) {
      block.write(i, layouts[i], frame.output(i));
    }
  }

  private void fold(ArrayProgram.Frame frame, Block block, int depth) {
    block.read(0, 0, layouts[0], frame.input(0));
    for (int level = 0; level < depth; level++) {
      for (int i = 1; i < layouts.length; i++) {
        block.read(i, level, layouts[i], frame.input(i));
      }
      frame.run(block.size());
      System.arraycopy(frame.output(0), 0, frame.input(0), 0, block.size());
    }
    block.write(0, layouts[0], frame.input(0));
  }

  /** Some rows and columns of a tile, whose operands are dense or repeated along the columns. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Block(long[] operands, int row, int rows, int column, int columns) {
    int size() {
      return rows * columns;
    }

    void read(int operand, int level, ValueLayout layout, Object array) {
      OutOfLine.run(() -> readRuns(operand, level, layout, array));
    }

    void write(int operand, ValueLayout layout, Object array) {
      OutOfLine.run(() -> writeRuns(operand, layout, array));
    }

    private void readRuns(int operand, int level, ValueLayout layout, Object array) {
      int at = operand * FIELDS;
      boolean repeats = operands[at + COLUMN] == 0;
      int run = runLength(at);
      long address = address(at) + level * operands[at + DEPTH];
      for (int start = 0; start < size(); start += run, address += operands[at + ROW]) {
        Memory.copy(address, layout, array, start, repeats ? 1 : run);
        if (repeats) {
          ArrayProgram.repeatFirst(array, start, run);
        }
      }
    }

    private void writeRuns(int operand, ValueLayout layout, Object array) {
      int at = operand * FIELDS;
      int run = runLength(at);
      long address = address(at);
      for (int start = 0; start < size(); start += run, address += operands[at + ROW]) {
        Memory.copy(array, start, address, layout, run);
      }
    }

    /** Rows that follow one another in memory are one run. */
    private int runLength(int at) {
      return operands[at + ROW] == columns * operands[at + COLUMN] ? size() : columns;
    }

    private long address(int at) {
      return operands[at + ADDRESS] + row * operands[at + ROW] + column * operands[at + COLUMN];
    }
  }
}
