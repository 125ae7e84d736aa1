package dev.balboa.internal.transform.control;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.batching.Batcher;
import dev.balboa.internal.transform.trace.Body;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The batching rule of a {@code cond}. */
final class CondBatching {
  private final CondOp cond;
  private final Size count;
  private final Mapped predicate;
  private final List<Mapped> operands;

  CondBatching(CondOp cond, Size count, List<Mapped> inputs) {
    this.cond = cond;
    this.count = count;
    this.predicate = inputs.getFirst();
    this.operands = Lists.from(inputs, 1);
  }

  List<Mapped> results() {
    if (DummyOutput.isIn(cond.whenFalse())) {
      return firstBranch();
    }
    return predicate.hasRows() ? bothBranches() : oneBranch();
  }

  /**
   * A result is batched if either branch batches it. The first branch is traced again if the second
   * turns out to batch more.
   */
  private List<Mapped> oneBranch() {
    boolean[] hasRows = new boolean[cond.whenTrue().results().size()];
    for (Body branch : List.of(cond.whenTrue(), cond.whenFalse())) {
      List<Boolean> results =
          RowPatterns.ofResults(
              branch, RowPatterns.of(operands), () -> mapped(branch, UnaryOperator.identity()));
      for (int i = 0; i < hasRows.length; i++) {
        hasRows[i] |= results.get(i);
      }
    }
    Function<Body, List<Tensor>> run =
        branch -> {
          List<Mapped> results = mapped(branch, UnaryOperator.identity());
          return Lists.of(
              hasRows.length,
              i -> hasRows[i] ? results.get(i).stacked(count) : results.get(i).value());
        };
    List<Tensor> results =
        Branches.cond(
            predicate.value(), () -> run.apply(cond.whenTrue()), () -> run.apply(cond.whenFalse()));
    return Lists.of(hasRows.length, i -> new Mapped(results.get(i), hasRows[i]));
  }

  private List<Mapped> bothBranches() {
    RowMask taken = new RowMask(predicate.value());
    List<Tensor> first = ifAnyRow(taken, cond.whenTrue());
    List<Tensor> second = ifAnyRow(new RowMask(predicate.value().logicalNot()), cond.whenFalse());
    Tensor isMixed = taken.active().any().logicalAnd(taken.active().all().logicalNot());
    return Lists.of(
        first.size(),
        i -> Mapped.rows(taken.choose(alike(first.get(i), second.get(i), isMixed), second.get(i))));
  }

  /**
   * Refuses branches whose results differ in shape. Choosing between them row by row would silently
   * broadcast.
   */
  private static Tensor alike(Tensor first, Tensor second, Tensor isMixed) {
    Tensor same = first.shapeTensor().eq(second.shapeTensor());
    return same instanceof Dense && Predicates.holds(same.all())
        ? first
        : RuntimeCheck.that(
            Branches.OP,
            same.logicalOr(isMixed.logicalNot()),
            "under vmap, both branches must give the same shapes",
            first);
  }

  /** Batches a cond that an inner vmap made, whose second branch gives only dummy outputs. */
  private List<Mapped> firstBranch() {
    List<Tensor> stacks =
        predicate.hasRows()
            ? ifAnyRow(new RowMask(predicate.value()), cond.whenTrue())
            : onlyIf(predicate.value(), cond.whenTrue(), UnaryOperator.identity());
    return stacks.stream().map(Mapped::rows).toList();
  }

  private List<Tensor> ifAnyRow(RowMask mask, Body branch) {
    return onlyIf(mask.active().any(), branch, mask::filled);
  }

  /** Returns a branch's results for all rows, or fillers if it need not run. */
  private List<Tensor> onlyIf(Tensor needed, Body branch, UnaryOperator<List<Mapped>> adjust) {
    List<Spec> specs = new ArrayList<>(Lists.of(branch.results().size(), branch::resultSpec));
    return Branches.cond(
        needed,
        () -> {
          List<Mapped> results = mapped(branch, adjust);
          // Tracing the real branch again may have settled more sizes, which the dummy outputs must
          // then match.
          Collections.copy(specs, results.stream().map(Stacks::rowSpec).toList());
          return results.stream().map(rows -> rows.stacked(count)).toList();
        },
        () -> specs.stream().map(row -> DummyOutput.stack(count, row)).toList());
  }

  private List<Mapped> mapped(Body branch, UnaryOperator<List<Mapped>> adjust) {
    return Batcher.run(
        count, adjust.apply(branch.mappedArguments(operands)), x -> branch.apply(Branches.OP, x));
  }
}
