package dev.balboa.internal.transform.control;

import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.tree.Matching;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import dev.balboa.internal.transform.context.CondRegion;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.BodyRecorder;
import dev.balboa.internal.transform.trace.Node.Value;
import dev.balboa.internal.transform.trace.Tracing;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs or records a {@code cond}. */
public final class Branches {
  static final String OP = "cond";

  /** A branch that has been traced, and whose body is still to be built. */
  private record Traced(BodyRecorder recorder, Tree tree, List<Value> values) {}

  private Branches() {}

  /** See {@link Balboa#cond}. */
  public static <T extends @Nullable Object> T cond(
      Tensor predicate, Supplier<T> whenTrue, Supplier<T> whenFalse) {
    if (Predicates.isPlain(Predicates.checked(OP, predicate))) {
      return Predicates.holds(predicate) ? whenTrue.get() : whenFalse.get();
    }
    return record(predicate, whenTrue, whenFalse);
  }

  /** Records both branches, and calls the op that holds them. */
  static <T extends @Nullable Object> T record(
      Tensor predicate, Supplier<T> whenTrue, Supplier<T> whenFalse) {
    Tracing tracing = Tracing.current();
    String name = tracing == null ? OP : tracing.contextName(OP);
    Traced yes = trace(name, true, () -> Tree.of(OP, whenTrue.get()));
    Traced no = trace(name, false, () -> like(yes.tree(), whenFalse.get()));
    requireAlike(yes.tree(), no.tree());
    List<VariableCell> cells = union(yes.recorder().assignedCells(), no.recorder().assignedCells());
    List<Tensor> results = VariableCell.locking(cells, () -> call(predicate, yes, no, cells));
    yes.recorder().region().exitResult(results);
    return yes.tree().with(results);
  }

  private static Tree like(Tree first, @Nullable Object second) {
    String complaint = "cond: the second branch differs from the first";
    return new Tree(
        first.structure(),
        Matching.IN_ORDER.leaves(complaint, first.structure(), Tree.of(OP, second)));
  }

  private static Traced trace(String name, boolean branch, Supplier<Tree> code) {
    String full = name + (branch ? "/then" : "/else");
    try (BodyRecorder recorder =
        BodyRecorder.open(OP, tracing -> new CondRegion(full, tracing.region(), branch, null))) {
      Tree tree = code.get();
      tree.leaves().forEach(leaf -> Dispatch.usable(OP, leaf));
      return new Traced(recorder, tree, recorder.valuesOf(tree.leaves()));
    }
  }

  /** The variables that either branch assigns are further results of both. */
  private static List<Tensor> call(
      Tensor predicate, Traced yes, Traced no, List<VariableCell> cells) {
    List<Value> first = Lists.concat(yes.values(), yes.recorder().lastValuesOf(cells));
    List<Value> second = Lists.concat(no.values(), no.recorder().lastValuesOf(cells));
    List<Object> sources = union(yes.recorder().sourcesOf(first), no.recorder().sourcesOf(second));
    CondOp op =
        new CondOp(yes.recorder().build(first, sources), no.recorder().build(second, sources));
    List<Tensor> operands =
        Lists.concat(List.of(Predicates.recorded(predicate)), BodyRecorder.operandsOf(sources));
    List<Tensor> results = List.of(Dispatch.callAll(op, operands.toArray(Tensor[]::new)));
    int count = yes.values().size();
    for (int i = 0; i < cells.size(); i++) {
      cells.get(i).assign(results.get(count + i));
    }
    return results.subList(0, count);
  }

  private static void requireAlike(Tree yes, Tree no) {
    for (int i = 0; i < yes.leaves().size(); i++) {
      Spec first = Spec.of(yes.leaves().get(i));
      Spec second = Spec.of(no.leaves().get(i));
      boolean sameType = first.dtype() == second.dtype();
      if (!sameType || !first.shape().isCompatibleWith(second.shape())) {
        String problem =
            "cond: at %s, the first branch gives %s and the second %s."
                .formatted(Structure.quote(yes.structure().paths().get(i)), first, second);
        throw sameType
            ? new InvalidShapeException(problem)
            : new IllegalArgumentException(problem + " Cast one of them.");
      }
    }
  }

  private static <T> List<T> union(List<T> first, List<T> second) {
    return Lists.concat(first, second).stream().distinct().toList();
  }
}
