package dev.balboa.kernels.codegen;

import dev.balboa.kernels.codegen.Emitter.Value;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Expr;
import java.lang.classfile.TypeKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Gatherers;

/**
 * Expressions of any length as scalar code with no loop. It works on registers, which are the
 * elements of an array of longs. C2 compiles an array's load for a small part of what a segment's
 * costs it.
 *
 * <p>The inputs have the even places. The odd ones hold the outputs, and then whatever one method
 * hands to a later one. So no input lies a multiple of 1 KB from a store, which on Zen 5 makes the
 * code three times slower.
 */
public final class StraightLine {
  /** So many, with their loads and stores, fit into the longest method that HotSpot compiles. */
  private static final int METHOD_STATEMENTS = 128;

  private sealed interface Statement {}

  private record Compute(Expr step) implements Statement {}

  private record Output(Expr value, int register) implements Statement {}

  private final Loop[] methods;
  private final int registers;

  /** Generates the code of some results of so many inputs. */
  public StraightLine(int inputs, List<Expr> results) {
    List<List<Statement>> parts =
        statementsOf(results).stream().gather(Gatherers.windowFixed(METHOD_STATEMENTS)).toList();
    Map<Expr, Integer> handedOn = handedOn(parts, results.size());
    this.registers = outputRegister(Math.max(inputs, results.size() + handedOn.size()));
    this.methods =
        parts.stream()
            .map(part ->
                LoopClass.define(
                    "StraightLine", code -> part.forEach(new Method(code, handedOn)::write)))
            .toArray(Loop[]::new);
  }

  /** Returns where an input lies among the registers. */
  public static int inputRegister(int input) {
    return 2 * input;
  }

  /** Returns where an output lies among the registers. */
  public static int outputRegister(int output) {
    return 2 * output + 1;
  }

  /** Returns registers for {@link #run}. */
  public long[] newRegisters() {
    return new long[registers];
  }

  /** Computes the outputs' stored forms from the inputs', which it leaves as they are. */
  public void run(long[] registers) {
    for (Loop method : methods) {
      method.run(registers, 1, 0, 0);
    }
  }

  private static List<Statement> statementsOf(List<Expr> results) {
    Map<Expr, List<Statement>> outputs = new HashMap<>();
    int output = 0;
    for (Expr result : results) {
      outputs
          .computeIfAbsent(result, _ -> new ArrayList<>())
          .add(new Output(result, outputRegister(output++)));
    }
    List<Statement> statements = new ArrayList<>();
    for (Expr step : Codelet.stepsOf(results)) {
      if (!step.arguments().isEmpty()) {
        statements.add(new Compute(step));
      }
      statements.addAll(outputs.getOrDefault(step, List.of()));
    }
    return statements;
  }

  /** Gives a register to each step that a later part reads. */
  private static Map<Expr, Integer> handedOn(List<List<Statement>> parts, int first) {
    Map<Expr, Integer> registers = new HashMap<>();
    Set<Expr> earlier = new HashSet<>();
    for (List<Statement> part : parts) {
      List<Expr> computed = new ArrayList<>();
      List<Expr> read = new ArrayList<>();
      for (Statement statement : part) {
        switch (statement) {
          case Compute(Expr step) -> {
            computed.add(step);
            read.addAll(step.arguments());
          }
          case Output(Expr value, _) -> read.add(value);
        }
      }
      read.retainAll(earlier);
      read.forEach(step -> registers.putIfAbsent(step, outputRegister(first + registers.size())));
      earlier.addAll(computed);
    }
    return registers;
  }

  /** One method, as it is written. */
  private static final class Method {
    private final ScalarEmitter emitter;
    private final Map<Expr, Integer> handedOn;
    private final Map<Expr, Value> locals = new HashMap<>();

    Method(Code code, Map<Expr, Integer> handedOn) {
      this.emitter = new ScalarEmitter(code);
      this.handedOn = handedOn;
    }

    void write(Statement statement) {
      switch (statement) {
        case Output(Expr value, int register) -> emitter.storeRegister(register, valueOf(value));
        case Compute(Expr step) -> {
          Value value = emitter.apply(step, step.arguments().stream().map(this::valueOf).toList());
          locals.put(step, value);
          Integer register = handedOn.get(step);
          if (register != null) {
            emitter.storeRegister(register, value);
          }
        }
      }
    }

    private Value valueOf(Expr expr) {
      return locals.computeIfAbsent(expr, this::load);
    }

    private Value load(Expr expr) {
      TypeKind kind = Emitter.kind(expr.lane());
      return switch (expr.primitive()) {
        case CONSTANT -> emitter.apply(expr, List.of());
        case INPUT -> emitter.loadRegister(inputRegister((int) expr.detail()), kind);
        default -> emitter.loadRegister(Objects.requireNonNull(handedOn.get(expr)), kind);
      };
    }
  }
}
