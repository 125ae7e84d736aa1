package dev.balboa.tensorflow.builtins;

import static dev.balboa.tensorflow.builtins.Kernel.outputs;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Optionals, and the ordinary ops that gradients apply to lists and optionals. */
final class VariantOps {

  /** Some values, or none. */
  record Maybe(@Nullable List<Object> values) {}

  /** An optional without values. It is also the zero of an unset list or optional in a list. */
  static final Maybe BLANK = new Maybe(null);

  private VariantOps() {}

  static @Nullable KernelLoader find(String op) {
    return switch (op) {
      case "OptionalNone" -> (_, _) -> _ -> outputs(BLANK);
      case "OptionalFromValue" ->
          (_, _) ->
              in ->
                  outputs(new Maybe(Stream.of(in.valuesFrom(0)).map(EdgeValues::settled).toList()));
      case "OptionalHasValue" ->
          (_, _) -> in -> outputs(Balboa.tensor(in.value(0, Maybe.class).values() != null));
      case "OptionalGetValue" ->
          (_, _) ->
              in -> {
                List<Object> values = in.value(0, Maybe.class).values();
                if (values == null) {
                  throw new IllegalArgumentException("the optional has no value.");
                }
                return values.toArray();
              };
      default -> null;
    };
  }

  /** Returns the kernel of an op that has a loader, for a node whose type is variant. */
  static Kernel overload(NodeView node, String typeAttribute) {
    return switch (node.op()) {
      case "ZerosLike" -> in -> outputs(zerosLike(in.value(0), 0));
      case "AddN" ->
          in -> outputs(Stream.of(in.valuesFrom(0)).reduce(BLANK, (a, b) -> add(a, b, 0)));
      case "StopGradient" -> in -> outputs(in.value(0));
      case "Shape" -> {
        Tensor none = Shape.scalar().toTensor(node.type("out_type", DType.INT32));
        yield _ -> outputs(none);
      }
      default -> throw node.unsupported(typeAttribute);
    };
  }

  private static Object zerosLike(Object value, int depth) {
    Run.checkDepth(depth, "a list");
    return switch (value) {
      case TensorList list -> {
        TensorList zeros = list.unset(list.size());
        for (int i = 0; i < list.size(); i++) {
          Object member = list.get(i);
          zeros = member == null ? zeros : zeros.with(i, zerosLike(member, depth + 1));
        }
        yield zeros;
      }
      case Maybe(List<Object> values) ->
          values == null
              ? BLANK
              : new Maybe(values.stream().map(member -> zerosLike(member, depth + 1)).toList());
      default -> Creation.zerosView(EdgeValues.tensor(value));
    };
  }

  private static Object add(Object first, Object second, int depth) {
    Run.checkDepth(depth, "a list");
    if (BLANK.equals(first) || BLANK.equals(second)) {
      return BLANK.equals(first) ? second : first;
    }
    return switch (first) {
      case TensorList list -> add(list, EdgeValues.as(TensorList.class, second), depth);
      case Maybe maybe -> {
        List<Object> left = Objects.requireNonNull(maybe.values());
        List<Object> right = Objects.requireNonNull(EdgeValues.as(Maybe.class, second).values());
        checkSizes(left.size(), right.size());
        yield new Maybe(
            IntStream.range(0, left.size())
                .mapToObj(i -> add(left.get(i), right.get(i), depth + 1))
                .toList());
      }
      default ->
          EdgeValues.tensor(first)
              .add(AssignmentOps.alike(EdgeValues.tensor(first), EdgeValues.tensor(second)));
    };
  }

  private static TensorList add(TensorList first, TensorList second, int depth) {
    checkSizes(first.size(), second.size());
    TensorList sum = first;
    for (int i = 0; i < second.size(); i++) {
      Object member = second.get(i);
      if (member != null) {
        sum = sum.with(i, add(Objects.requireNonNullElse(first.get(i), BLANK), member, depth + 1));
      }
    }
    return sum;
  }

  private static void checkSizes(int first, int second) {
    if (first != second) {
      throw new IllegalArgumentException(
          "it cannot add %s elements to %s.".formatted(second, first));
    }
  }
}
