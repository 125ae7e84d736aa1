package dev.balboa.tensorflow.builtins;

import static dev.balboa.tensorflow.builtins.Kernel.outputs;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The ops on a {@link TensorList}. */
final class ListOps {

  private ListOps() {}

  static @Nullable KernelLoader find(String op) {
    return switch (op) {
      case "EmptyTensorList" ->
          (node, _) -> {
            DType type = elementType(node);
            return in -> outputs(TensorList.unset(type, in.shape(0), 0, in.integer(1)));
          };
      case "TensorListReserve" ->
          (node, _) -> {
            DType type = elementType(node);
            return in -> outputs(TensorList.unset(type, in.shape(0), in.integer(1), -1));
          };
      case "TensorListFromTensor" ->
          (node, _) -> {
            DType type = elementType(node);
            return in -> outputs(of(type, in.shape(1), in.tensor(0).unstack(0)));
          };
      case "TensorListSplit" ->
          (node, _) -> {
            DType type = elementType(node);
            return in ->
                outputs(of(type, in.shape(1), ListRows.split(in.tensor(0), in.integers(2))));
          };
      case "TensorListScatter" ->
          (node, _) -> {
            DType type = elementType(node);
            return in ->
                outputs(
                    scatter(
                        TensorList.unset(type, in.shape(2), 0, -1), in.tensor(0), in.integers(1)));
          };
      case "TensorListScatterV2" ->
          (node, _) -> {
            DType type = elementType(node);
            return in -> outputs(scatterWithin(in, type));
          };
      case "TensorListScatterIntoExistingList" ->
          (_, _) -> in -> outputs(scatter(list(in), in.tensor(1), in.integers(2)));
      case "TensorListLength" -> (_, _) -> in -> outputs(Balboa.tensor(list(in).size()));
      case "TensorListElementShape" -> (node, _) -> elementShape(node.type("shape_type"));
      case "TensorListResize" -> (_, _) -> in -> outputs(list(in).resized(in.integer(1)));
      case "TensorListPushBack" ->
          (_, _) ->
              in ->
                  outputs(
                      list(in)
                          .resized(list(in).size() + 1)
                          .with(list(in).size(), EdgeValues.settled(in.value(1))));
      case "TensorListPopBack" ->
          (_, _) ->
              in -> {
                Object last = member(list(in), list(in).size() - 1, in.shape(1));
                return outputs(list(in).resized(list(in).size() - 1), last);
              };
      case "TensorListGetItem" ->
          (_, _) -> in -> outputs(member(list(in), in.integer(1), in.shape(2)));
      case "TensorListSetItem" ->
          (node, _) -> setItem(node.bool("resize_if_index_out_of_bounds", false));
      case "TensorListStack" -> (node, _) -> stack(node.integer("num_elements", -1));
      case "TensorListGather" ->
          (_, _) -> in -> outputs(gather(list(in), IntStream.of(in.integers(1)), in.shape(2)));
      case "TensorListConcat" ->
          (node, _) -> {
            Shape shape = node.shape("element_shape", Shape.unknown());
            return in -> concat(list(in), shape, -1, new int[0]);
          };
      case "TensorListConcatV2" ->
          (_, _) ->
              in -> {
                Shape shape = list(in).elementShape().mergeWith(in.shape(1));
                return concat(list(in), shape, firstSize(shape), in.integers(2));
              };
      default -> null;
    };
  }

  /** Returns null for a list of lists. */
  private static @Nullable DType elementType(NodeView node) {
    boolean holdsTensors =
        node.has("element_dtype") && node.dataType("element_dtype") != DataType.DT_VARIANT;
    return holdsTensors ? node.type("element_dtype") : null;
  }

  private static TensorList list(NodeCall in) {
    return in.value(0, TensorList.class);
  }

  private static TensorList of(@Nullable DType type, Shape shape, List<Tensor> members) {
    TensorList list = TensorList.unset(type, shape, members.size(), -1);
    for (int i = 0; i < members.size(); i++) {
      list = list.with(i, members.get(i));
    }
    return list;
  }

  private static TensorList scatterWithin(NodeCall in, @Nullable DType type) {
    int size = in.integer(3);
    TensorList list = TensorList.unset(type, in.shape(2), size == -1 ? 0 : size, -1);
    TensorList filled = scatter(list, in.tensor(0), in.integers(1));
    if (size >= 0 && filled.size() > size) {
      throw new IndexOutOfBoundsException(
          "the index %s lies outside a list of %s.".formatted(filled.size() - 1, size));
    }
    return filled;
  }

  private static TensorList scatter(TensorList start, Tensor values, int[] positions) {
    List<Tensor> rows = ListRows.unstack(values, positions.length);
    TensorList list = start;
    for (int i = 0; i < positions.length; i++) {
      list = holding(list, positions[i]).with(positions[i], rows.get(i));
    }
    return list;
  }

  private static TensorList holding(TensorList list, int position) {
    return position < list.size() ? list : list.resized(position + 1);
  }

  private static Kernel setItem(boolean grows) {
    return in -> {
      int position = in.integer(1);
      return outputs(
          (grows ? holding(list(in), position) : list(in))
              .with(position, EdgeValues.settled(in.value(2))));
    };
  }

  private static Kernel elementShape(DType type) {
    return in -> {
      Shape shape = list(in).elementShape();
      return outputs(shape.rank() < 0 ? Balboa.tensor(-1).cast(type) : shape.toTensor(type));
    };
  }

  private static Object member(TensorList list, int position, Shape known) {
    Object member = list.get(position);
    if (member != null) {
      return member;
    }
    return list.isNested()
        ? VariantOps.BLANK
        : ListRows.zeros(list.type(), list.shapeOfUnset(known));
  }

  private static Kernel stack(long expected) {
    return in -> {
      int size = list(in).size();
      if (expected != -1 && expected != size) {
        throw new IllegalArgumentException(
            "it expects %s elements, but the list has %s.".formatted(expected, size));
      }
      return outputs(gather(list(in), IntStream.range(0, size), in.shape(1)));
    };
  }

  private static Tensor gather(TensorList list, IntStream positions, Shape known) {
    int[] chosen = positions.toArray();
    Shape shape = list.elementShape().mergeWith(known);
    for (int position : chosen) {
      shape = list.get(position) instanceof Tensor member ? shape.mergeWith(member.shape()) : shape;
    }
    List<Tensor> members = new ArrayList<>();
    Tensor zeros = null;
    for (int position : chosen) {
      Object member = list.get(position);
      if (member == null) {
        zeros = zeros == null ? ListRows.zeros(list.type(), shape) : zeros;
        member = zeros;
      }
      members.add(EdgeValues.tensor(member));
    }
    return ListRows.stack(members, list.type(), shape);
  }

  /**
   * An unset member has the length that is listed for it, or else the one that all members share.
   *
   * @param shared that length, if the reader's shape tells it, and otherwise -1
   */
  private static Object[] concat(TensorList list, Shape known, long shared, int[] lengths) {
    Shape rest = ListRows.afterFirst(known).mergeWith(ListRows.afterFirst(list.elementShape()));
    Set<Long> seen = new HashSet<>();
    for (int i = 0; i < list.size(); i++) {
      if (list.get(i) instanceof Tensor member) {
        rest = rest.mergeWith(ListRows.afterFirst(member.shape()));
        seen.add(member.size(0));
      }
    }
    // TensorFlow looks at the members only if the list's shape is partial.
    boolean infers = seen.size() == 1 && !list.elementShape().isFullyDefined();
    long common = shared >= 0 ? shared : infers ? seen.iterator().next() : -1;
    List<Tensor> members = new ArrayList<>();
    for (int i = 0; i < list.size(); i++) {
      long length = i < lengths.length ? lengths[i] : common;
      Object member = list.get(i);
      members.add(
          member != null
              ? EdgeValues.tensor(member)
              : ListRows.zeros(list.type(), Shape.vector(length).concatenateWith(rest)));
    }
    return ListRows.concat(members, list.type(), rest);
  }

  private static long firstSize(Shape shape) {
    return shape.rank() > 0 ? shape.size(0) : -1;
  }
}
