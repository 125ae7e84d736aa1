package dev.balboa.internal.jit;

import static dev.balboa.internal.jit.CompiledFunction.OP;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.tree.Tree;
import dev.balboa.internal.transform.context.XlaRegion;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.state.VariableHolders;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.BodyRecorder;
import dev.balboa.internal.transform.trace.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One trace of a function. Its program takes the arguments and then what the function captured, and
 * gives the results and then the new values of the variables that it assigns.
 */
final class Recording {
  private final Program program;
  private final Tree output;

  /** The variables and the enclosing transforms' tensors that the program takes. */
  private final List<Object> captured;

  private final List<VariableCell> assigned;
  private final Set<VariableCell> isAssigned;
  private final boolean isReusable;
  private final CompilerRehearsal rehearsal = new CompilerRehearsal();

  private Recording(
      Program program, Tree output, List<Object> captured, List<VariableCell> assigned) {
    this.program = program;
    this.output = output;
    this.captured = captured;
    this.assigned = assigned;
    this.isAssigned = Set.copyOf(assigned);
    this.isReusable = captured.stream().allMatch(VariableCell.class::isInstance);
  }

  /** Runs a function on tensors that have only the types and shapes of some arguments. */
  static <I, O> Recording of(Function<I, O> function, Tree arguments) {
    try (BodyRecorder recorder =
        BodyRecorder.open(OP, tracing -> new XlaRegion(OP, tracing.region()))) {
      List<Tensor> parameters =
          arguments.leaves().stream().map(leaf -> recorder.parameter(Spec.of(leaf))).toList();
      Tree output = Tree.of(OP, function.apply(arguments.with(parameters)));
      output.leaves().forEach(leaf -> Dispatch.usable(OP, leaf));

      List<VariableCell> assigned = recorder.assignedCells();
      List<Node.Value> results = new ArrayList<>(recorder.valuesOf(output.leaves()));
      results.addAll(recorder.lastValuesOf(assigned));
      List<Object> sources = recorder.sourcesOf(results);
      List<Object> captured = sources.stream().filter(s -> !(s instanceof Dense)).toList();
      List<Tensor> constants =
          sources.stream().filter(Dense.class::isInstance).map(Tensor.class::cast).toList();
      Body body =
          recorder.build(results, Stream.concat(captured.stream(), constants.stream()).toList());
      return new Recording(
          new Program(
              body, constants.stream().<Tensor>map(c -> SharedConstants.share((Dense) c)).toList()),
          new Tree(output.structure(), List.of()),
          captured,
          assigned);
    }
  }

  Program program() {
    return program;
  }

  /** Returns false if it captured a tensor that ends with an enclosing transform. */
  boolean isReusable() {
    return isReusable;
  }

  /** Returns the function's result for some arguments, and makes its assignments. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  <O> O call(List<Tensor> arguments) {
    return output.with(
        assigned.isEmpty() ? run(arguments) : VariableCell.locking(assigned, () -> run(arguments)));
  }

  private List<? extends Tensor> run(List<Tensor> arguments) {
    boolean isPlain =
        isReusable && ((captured.isEmpty() && assigned.isEmpty()) || VariableHolders.isOutermost());
    for (int i = 0; i < arguments.size(); i++) {
      isPlain &= arguments.get(i) instanceof Dense;
    }
    return isPlain ? runPlan(arguments) : dispatch(arguments);
  }

  /** Calls the program as an op, so that the transforms around this call see it. */
  private List<Tensor> dispatch(List<Tensor> arguments) {
    List<Tensor> operands = new ArrayList<>(arguments);
    operands.addAll(BodyRecorder.operandsOf(captured));
    List<Tensor> results = List.of(Dispatch.callAll(program, operands.toArray(Tensor[]::new)));
    int count = results.size() - assigned.size();
    for (int i = 0; i < assigned.size(); i++) {
      assigned.get(i).assign(results.get(count + i));
    }
    return results.subList(0, count);
  }

  /** Runs the plan itself, which may then write into the variables that it assigns. */
  private List<Dense> runPlan(List<Tensor> arguments) {
    rehearsal.beforeCall(program);
    Buffers buffers = new Buffers();
    Dense[] inputs = new Dense[arguments.size() + captured.size()];
    for (int i = 0; i < arguments.size(); i++) {
      inputs[i] = (Dense) arguments.get(i);
    }
    Dense[] results;
    try {
      for (int i = 0; i < captured.size(); i++) {
        inputs[arguments.size() + i] = valueOf((VariableCell) captured.get(i), buffers);
      }
      results = program.plan().run(inputs, buffers);
    } catch (RuntimeException | Error failure) {
      rollBack(buffers);
      throw failure;
    }
    buffers.endLoans();
    int count = results.length - assigned.size();
    for (int i = 0; i < assigned.size(); i++) {
      Dense value = results[count + i];
      assigned.get(i).store(value, Buffers.takeOut(value));
    }
    for (int i = 0; i < count; i++) {
      Buffers.handOver(results[i]);
    }
    return Arrays.asList(assigned.isEmpty() ? results : Arrays.copyOf(results, count));
  }

  private void rollBack(Buffers buffers) {
    for (VariableCell cell : assigned) {
      Dense value = cell.unshared();
      if (value != null && buffers.hasOverwritten(value)) {
        cell.lose();
      }
    }
    buffers.rollBack();
  }

  private Dense valueOf(VariableCell cell, Buffers buffers) {
    Dense unshared = isAssigned.contains(cell) ? cell.unshared() : null;
    return unshared != null ? buffers.borrow(unshared) : cell.stored();
  }

  @Override
  public String toString() {
    return program.plan().toString();
  }
}
