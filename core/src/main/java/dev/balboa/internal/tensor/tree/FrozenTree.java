package dev.balboa.internal.tensor.tree;

import dev.balboa.Frozen;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The implementation of {@link Frozen}.
 *
 * @param model the whole
 * @param patterns which of its members are fixed
 */
public record FrozenTree<M>(M model, List<PathPattern> patterns) implements Frozen<M> {
  /** Has the members of the model's own container. */
  record Wrapper(Container inner, List<PathPattern> patterns) implements Container {
    @Override
    public List<? extends @Nullable Object> children(Object value) {
      return inner.children(((Frozen<?>) value).model());
    }

    @Override
    public Object build(List<@Nullable Object> children) {
      return new FrozenTree<>(inner.build(children), patterns);
    }

    @Override
    public Object key(int position) {
      return inner.key(position);
    }

    @Override
    public boolean isFixed(int position) {
      return inner.isFixed(position);
    }

    @Override
    public String describe(int size) {
      return inner.describe(size) + " with frozen parts";
    }
  }
}
