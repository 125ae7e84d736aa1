package dev.balboa.graph;

import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.transform.collection.CollectionTable;
import dev.balboa.internal.transform.collection.MemberKind;
import dev.balboa.internal.transform.collection.ScopePrefix;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.CollectionFiling;
import dev.balboa.tensorflow.wire.CollectionProtos;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Names one of a graph's collections, and says what it holds. A collection is an ordered list that
 * travels with the graph in a {@code .meta} file or a SavedModel, so that whoever loads it can find
 * its losses, variables or update ops. {@link GraphKeys} has the keys that TensorFlow knows.
 *
 * {@snippet :
 * Graph graph = trace((Tensor x) -> {
 *   GraphKeys.LOSSES.add("penalty", x.square().sum());
 *   return x.relu();
 * }, placeholder("x", FLOAT32, -1)).graph();
 * graph.collection(GraphKeys.LOSSES);   // ["penalty:0"]
 * }
 *
 * <p>Outside a trace {@code add} files nothing, so the same code runs eagerly.
 *
 * <p>Two keys are equal when they have the same name and hold the same kind of member.
 *
 * @param <T> the type of the members
 */
public sealed class CollectionKey<T> {
  private final String name;
  private final MemberKind kind;

  private CollectionKey(String name, MemberKind kind) {
    if (name.isEmpty()) {
      throw new IllegalArgumentException("a collection's name cannot be empty.");
    }
    this.name = name;
    this.kind = kind;
  }

  /** Returns a key for tensors, whose members are names such as {@code "loss:0"}. */
  public static OfTensors tensors(String name) {
    return new OfTensors(name);
  }

  /** Returns a key for ops, whose members are names such as {@code "train"}. */
  public static OfOps ops(String name) {
    return new OfOps(name);
  }

  /** Returns a key for variables. */
  public static OfVariables variables(String name) {
    return new OfVariables(name);
  }

  /** Returns a key for resources. */
  public static CollectionKey<GraphResource> resources(String name) {
    return new CollectionKey<>(name, MemberKind.RESOURCES);
  }

  /** Returns a key for savers. */
  public static CollectionKey<GraphSaver> savers(String name) {
    return new CollectionKey<>(name, MemberKind.SAVERS);
  }

  /** Returns a key for text, which is stored as UTF-8. Scopes leave it alone. */
  public static CollectionKey<String> strings(String name) {
    return new CollectionKey<>(name, MemberKind.STRINGS);
  }

  /** Returns a key for byte arrays. */
  public static CollectionKey<byte[]> bytes(String name) {
    return new CollectionKey<>(name, MemberKind.BYTES);
  }

  /** Returns a key for integers. */
  public static CollectionKey<Long> longs(String name) {
    return new CollectionKey<>(name, MemberKind.LONGS);
  }

  /** Returns a key for floats. */
  public static CollectionKey<Float> floats(String name) {
    return new CollectionKey<>(name, MemberKind.FLOATS);
  }

  /** Returns a key for protobuf messages, each a serialized {@code google.protobuf.Any}. */
  public static CollectionKey<byte[]> messages(String name) {
    return new CollectionKey<>(name, MemberKind.MESSAGES);
  }

  /**
   * Returns a key that can parse an entry of a MetaGraphDef's {@code collection_def}, whatever its
   * name. That is TensorFlow's key of that name if there is one, and otherwise one that carries the
   * members as they are stored.
   *
   * @throws IllegalArgumentException if the name is unknown and the bytes are no CollectionDef
   */
  public static CollectionKey<?> forCollectionDef(String name, byte[] def) {
    CollectionKey<?> standard = GraphKeys.named(name);
    if (standard != null) {
      return standard;
    }
    MemberKind kind = CollectionProtos.plainKind(name, def);
    return kind == MemberKind.NODES ? tensors(name) : new CollectionKey<>(name, kind);
  }

  /** Returns the collection's name in a MetaGraphDef. */
  public final String name() {
    return name;
  }

  /**
   * Returns a serialized CollectionDef of some members, in their order.
   *
   * @param exportScope a name scope, or {@code ""} for none. Members beyond it are left out, and it
   *     is stripped from the names of the rest.
   */
  public final byte[] createCollectionDef(List<T> members, String exportScope) {
    ScopePrefix scope = ScopePrefix.of("createCollectionDef", exportScope);
    return CollectionProtos.toBytes(name, kind, kind.exported(members, scope));
  }

  /**
   * Returns a graph with the members of a serialized CollectionDef added to this collection. The
   * given graph stays as it is.
   *
   * @param importScope a name scope to put before the members' names, or {@code ""} for none
   * @throws IllegalArgumentException if the bytes are no CollectionDef, its members are of another
   *     kind, or one names something that the graph lacks
   */
  public final Graph parseCollectionDef(byte[] def, Graph graph, String importScope) {
    return graph.withMembers(this, membersOf(def, importScope));
  }

  /** As {@link #parseCollectionDef}, but returns the members, and looks none of them up. */
  public final List<T> membersOf(byte[] def, String importScope) {
    ScopePrefix scope = ScopePrefix.of("parseCollectionDef", importScope);
    return CollectionTable.cast(kind.imported(CollectionProtos.fromBytes(name, kind, def), scope));
  }

  /** Files a member in the graph being traced, which must have any node that the member names. */
  public final void add(T member) {
    CollectionFiling.member(this, CollectionTable.copy(Objects.requireNonNull(member, "member")));
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof CollectionKey<?> key && name.equals(key.name) && kind == key.kind;
  }

  @Override
  public final int hashCode() {
    return name.hashCode();
  }

  @Override
  public final String toString() {
    return "\"%s\" (%s)".formatted(name, kind);
  }

  /** A key for tensors. */
  public static final class OfTensors extends CollectionKey<String> {
    private OfTensors(String name) {
      super(name, MemberKind.NODES);
    }

    /**
     * Files a tensor in the graph being traced, from which it can then be fetched.
     *
     * @param name its node's name, within the name scope. One that is taken gets a number.
     * @throws IllegalStateException inside a traced branch, loop or {@code vmap}
     */
    public void add(String name, Tensor tensor) {
      Dispatch.usable("add", tensor);
      CollectionFiling.inOrder(this, name, () -> tensor);
    }
  }

  /** A key for ops. */
  public static final class OfOps extends CollectionKey<String> {
    private OfOps(String name) {
      super(name, MemberKind.NODES);
    }

    /**
     * Runs some code, and files an op that makes its assignments in the graph being traced. They
     * remain part of the traced function too.
     *
     * {@snippet :
     * GraphKeys.TRAIN_OP.add("train", () -> w.assignSub(slope.mul(0.1)));
     * }
     *
     * @param name its node's name, within the name scope. One that is taken gets a number.
     * @throws IllegalStateException inside a traced branch, loop or {@code vmap}
     */
    public void add(String name, Runnable code) {
      CollectionFiling.inOrder(
          this,
          name,
          () -> {
            code.run();
            return null;
          });
    }
  }

  /** A key for variables. */
  public static final class OfVariables extends CollectionKey<GraphVariable> {
    private OfVariables(String name) {
      super(name, MemberKind.VARIABLES);
    }

    /**
     * Files a variable in the graph being traced, once however often it is added.
     *
     * @throws IllegalStateException if it was made inside the trace
     */
    public void add(Variable variable) {
      CollectionFiling.variable(this, (VariableCell) variable);
    }
  }
}
