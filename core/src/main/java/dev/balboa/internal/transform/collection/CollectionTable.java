package dev.balboa.internal.transform.collection;

import dev.balboa.graph.CollectionKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A graph's collections, in the order in which each got its first member. It never changes. */
public final class CollectionTable {
  private record Row<T>(CollectionKey<T> key, List<T> members) {
    byte[] def(String exportScope) {
      return key.createCollectionDef(members, exportScope);
    }
  }

  private final Map<String, Row<?>> rows;

  private CollectionTable(Map<String, Row<?>> rows) {
    this.rows = rows;
  }

  /** Gathers members. */
  public static final class Builder {
    private final Map<String, Row<?>> rows = new LinkedHashMap<>();

    /** Starts with no collection. */
    public Builder() {}

    /**
     * Appends a member, which must be of the key's type.
     *
     * @throws IllegalArgumentException if a key of that name holds another kind of member
     */
    public Builder add(CollectionKey<?> key, Object member) {
      Row<?> row = rows.computeIfAbsent(key.name(), _ -> new Row<>(key, new ArrayList<>()));
      if (!row.key().equals(key)) {
        throw new IllegalArgumentException(
            "the graph has the collection %s, so it cannot have %s too. Choose another name."
                .formatted(row.key(), key));
      }
      CollectionTable.<Object>cast(row.members()).add(copy(member));
      return this;
    }

    /** Returns the table, after which this builder must not be used. */
    public CollectionTable build() {
      return new CollectionTable(rows);
    }
  }

  /** Returns the tensors and ops that a graph must have to hold a member. */
  public static List<String> nodesOf(CollectionKey<?> key, Object member) {
    boolean holdsNames =
        key instanceof CollectionKey.OfTensors || key instanceof CollectionKey.OfOps;
    return member instanceof String && !holdsNames ? List.of() : MemberKind.NODES.nodesOf(member);
  }

  /** Returns a member that later changes to the given one leave alone. */
  public static Object copy(Object member) {
    return member instanceof byte[] bytes ? bytes.clone() : member;
  }

  /** Returns the keys. */
  public List<CollectionKey<?>> keys() {
    return rows.values().stream().<CollectionKey<?>>map(Row::key).toList();
  }

  /** See {@link dev.balboa.graph.Graph#collection}. */
  public <T> List<T> get(CollectionKey<T> key) {
    Row<?> row = rows.get(key.name());
    if (row == null) {
      return List.of();
    }
    if (row.key().equals(key)) {
      return cast(row.members().stream().map(CollectionTable::copy).toList());
    }
    // A file does not say what an unknown collection's bytes are, so the reader's key decides.
    if (row.key().equals(CollectionKey.bytes(key.name()))) {
      return key.membersOf(row.def(""), "");
    }
    throw new IllegalArgumentException(
        "collection: the graph has %s, not %s.".formatted(row.key(), key));
  }

  /** Returns a builder that starts with these members. */
  public Builder toBuilder() {
    Builder builder = new Builder();
    rows.values().forEach(row -> row.members().forEach(member -> builder.add(row.key(), member)));
    return builder;
  }

  /** Returns each collection's serialized CollectionDef, by its name. */
  public Map<String, byte[]> defs(String exportScope) {
    Map<String, byte[]> defs = new LinkedHashMap<>();
    rows.forEach((name, row) -> defs.put(name, row.def(exportScope)));
    return Collections.unmodifiableMap(defs);
  }

  /** Gives members the type that their key promises. */
  @SuppressWarnings("unchecked")
  public static <T> List<T> cast(List<?> members) {
    return (List<T>) members;
  }
}
