package dev.balboa.internal.transform.batching;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.random.RandomDraw;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.state.VariableHolder;
import dev.balboa.internal.transform.state.VariableHolders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The variables as a function under {@code vmap} sees them. All rows share ordinary variables, but
 * each row draws from its own random stream, which is split from a generator on first use. A draw
 * then depends on the row only through its operand, so replaying it for a gradient gives the same
 * numbers.
 */
final class RowVariables implements VariableHolder, AutoCloseable {
  private final VariableHolder outer = VariableHolders.current();
  private final Batcher batcher;
  private final Size count;
  private final Map<VariableCell, Tensor> locals = new HashMap<>();
  private final Map<VariableCell, Tensor> generators = new HashMap<>();

  private RowVariables(Batcher batcher, Size count) {
    this.batcher = batcher;
    this.count = count;
  }

  static RowVariables open(Batcher batcher, Size count) {
    RowVariables variables = new RowVariables(batcher, count);
    VariableHolders.set(variables);
    return variables;
  }

  @Override
  public Tensor read(VariableCell cell) {
    if (locals.containsKey(cell)) {
      return locals.get(cell);
    }
    return cell.role() == VariableCell.Role.GENERATOR
        ? generators.computeIfAbsent(cell, this::split)
        : outer.read(cell);
  }

  @Override
  public void write(VariableCell cell, Tensor value) {
    boolean hasRows = batcher.unwrap(value).hasRows();
    if (locals.containsKey(cell)) {
      locals.put(cell, value.keep());
    } else if (!hasRows) {
      generators.remove(cell);
      outer.write(cell, value);
    } else if (cell.role() == VariableCell.Role.GENERATOR) {
      generators.put(cell, value.keep());
    } else {
      throw new IllegalStateException(
          "vmap: the rows would assign different values to the variable \"%s\". Return the values, and assign outside."
              .formatted(cell.name()));
    }
  }

  @Override
  public void declare(VariableCell cell, Tensor initial) {
    locals.put(cell, initial.keep());
  }

  private Tensor split(VariableCell generator) {
    Tensor state =
        VariableCell.locking(
            List.of(generator),
            () -> {
              Tensor now = outer.read(generator);
              outer.write(generator, RandomDraw.after(now));
              return now;
            });
    return batcher.wrap(Mapped.rows(RandomDraw.states(state, List.of(count)))).keep();
  }

  @Override
  public void close() {
    VariableHolders.set(outer);
  }
}
