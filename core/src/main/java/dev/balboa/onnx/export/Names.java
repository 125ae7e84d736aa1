package dev.balboa.onnx.export;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.RawBytes;
import dev.balboa.internal.tensor.Spec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The names and the constants of a model, which all its graphs share. */
final class Names {
  private static final int LARGEST_COMPARED = 64;

  private final Set<String> taken = new HashSet<>();
  private final Map<String, Integer> counts = new HashMap<>();
  private final Map<String, Object> constants = new LinkedHashMap<>();
  private final IdentityHashMap<Tensor, Wire> large = new IdentityHashMap<>();
  private final Map<List<Object>, Wire> small = new HashMap<>();

  void reserve(String name) {
    taken.add(name);
  }

  String fresh(String stem) {
    String name = stem;
    while (!taken.add(name)) {
      name = stem + "_" + counts.merge(stem, 1, Integer::sum);
    }
    return name;
  }

  Map<String, Object> constants() {
    return constants;
  }

  Wire constant(Tensor value) {
    return value.shape().numElements() > LARGEST_COMPARED
        ? large.computeIfAbsent(value, _ -> weight("weight", value))
        : small.computeIfAbsent(
            List.of(Spec.of(value), RawBytes.bits("export", value).boxed().toList()),
            _ -> weight("constant", value));
  }

  Wire weight(String stem, Tensor value) {
    String name = fresh(stem);
    constants.put(name, value);
    return new Wire(name, value.dtype(), value.shape(), value, "", List.of(), Map.of());
  }
}
