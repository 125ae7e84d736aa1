package dev.balboa.internal.transform.control;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link dev.balboa.LoopOptions} holds.
 *
 * @param name the loop's name, if it was given one
 * @param limit the most iterations
 * @param varying the axes that may change their size, by the paths of their tensors
 * @param backPropagate whether gradients flow through it
 */
public record LoopSettings(
    @Nullable String name, long limit, Map<String, List<Integer>> varying, boolean backPropagate) {
  /** Those of a loop with no options. */
  public static final LoopSettings DEFAULTS =
      new LoopSettings(null, Long.MAX_VALUE, Map.of(), true);

  /** Describes the tensors of a first state. */
  List<Carry> carries(String op, Tree state) {
    List<String> paths = state.structure().paths();
    for (String path : varying.keySet()) {
      if (!paths.contains(path)) {
        throw new IllegalArgumentException(
            "%s: varyingSize names \"%s\", but the state's tensors are at %s."
                .formatted(op, path, paths.stream().map(Structure::quote).toList()));
      }
    }
    List<Carry> carries = new ArrayList<>();
    for (String path : paths) {
      Tensor leaf = Dispatch.usable(op, state.leaves().get(carries.size()));
      List<Integer> axes =
          varying.getOrDefault(path, List.of()).stream()
              .map(axis -> Axes.resolve(op, leaf, axis))
              .toList();
      carries.add(new Carry("the state at " + Structure.quote(path), axes));
    }
    return carries;
  }
}
