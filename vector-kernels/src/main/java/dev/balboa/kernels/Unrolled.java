package dev.balboa.kernels;

import dev.balboa.kernels.codegen.StraightLine;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.machine.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A kernel that computes a codelet once, in scalars. The codelet may have thousands of steps. */
public final class Unrolled {
  private final StraightLine code;
  private final int[] sizes;
  private final int inputs;

  /**
   * Generates the code, so keep it.
   *
   * @param checks masks, in terms of the codelet's inputs, that each call reports on
   */
  public Unrolled(Codelet codelet, List<Expr> checks) {
    List<Expr> results = new ArrayList<>(codelet.results());
    results.add(
        checks.stream()
            .reduce(Expr::and)
            .map(Element.BOOL::encode)
            .orElse(Element.BOOL.constant(1)));
    this.inputs = codelet.inputs().size();
    this.code = new StraightLine(inputs, results);
    this.sizes =
        Stream.concat(codelet.inputs().stream(), codelet.outputs().stream())
            .mapToInt(Element::size)
            .toArray();
  }

  /**
   * Returns a call on fixed places, which reads all inputs before it writes. If a check fails it
   * writes nothing, and returns false. It serves one thread at a time.
   *
   * @param addresses that of each input, and then of each output
   * @param fixed so many inputs, from the first on, never change and are read now
   */
  public BooleanSupplier bind(long[] addresses, int fixed) {
    long[] registers = code.newRegisters();
    load(addresses, registers, 0, fixed);
    return () -> {
      load(addresses, registers, fixed, inputs);
      code.run(registers);
      boolean isSound = registers[StraightLine.outputRegister(sizes.length - inputs)] != 0;
      if (isSound) {
        store(addresses, registers);
      }
      return isSound;
    };
  }

  private void load(long[] addresses, long[] registers, int start, int end) {
    for (int i = start; i < end; i++) {
      int spare = Long.SIZE - sizes[i] * Byte.SIZE;
      registers[StraightLine.inputRegister(i)] =
          Memory.getBits(addresses[i], sizes[i]) << spare >> spare;
    }
  }

  private void store(long[] addresses, long[] registers) {
    for (int i = inputs; i < sizes.length; i++) {
      Memory.setBits(addresses[i], sizes[i], registers[StraightLine.outputRegister(i - inputs)]);
    }
  }
}
