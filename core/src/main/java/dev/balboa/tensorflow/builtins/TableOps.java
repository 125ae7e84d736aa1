package dev.balboa.tensorflow.builtins;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.tensorflow.builtins.Kernel.outputs;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.balboa.DType;
import dev.balboa.GraphValue;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.text.TextLoader;
import dev.balboa.tensorflow.wire.DataTypes;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ops on a {@link LookupTable}. */
public final class TableOps {
  private static final int LINE_NUMBER = -1;
  private static final int WHOLE_LINE = -2;

  private TableOps() {}

  /** Returns whether an op changes the table that is its first input. */
  public static boolean changes(String op) {
    return op.matches("InitializeTable.*|LookupTable(Import|Insert|Remove).*");
  }

  static @Nullable KernelLoader find(String op) {
    if (LookupTable.declares(op)) {
      return (node, graph) -> {
        LookupTable table = graph.variables().table(node);
        return _ -> outputs(table);
      };
    }
    return switch (op) {
      case "LookupTableFind", "LookupTableFindV2" ->
          (_, _) -> in -> outputs(table(in).find(in.tensor(1), in.tensor(2), in.run().strings()));
      case "LookupTableSize", "LookupTableSizeV2" ->
          (_, _) -> in -> outputs(tensor(table(in).entries().keys().shape().numElements()));
      case "LookupTableExport", "LookupTableExportV2" ->
          (_, _) ->
              in -> in.outputs(List.of(table(in).entries().keys(), table(in).entries().values()));
      case "InitializeTable", "InitializeTableV2", "LookupTableImport", "LookupTableImportV2" ->
          (_, _) -> change(in -> table(in).set(entries(in)));
      case "LookupTableInsert", "LookupTableInsertV2" ->
          (_, _) -> change(in -> table(in).insert(entries(in)));
      case "LookupTableRemoveV2" ->
          (_, _) -> change(in -> table(in).remove(in.value(1, table(in).keyType())));
      case "InitializeTableFromTextFile", "InitializeTableFromTextFileV2" ->
          (node, graph) ->
              change(in ->
                  fromAsset(
                      node,
                      table(in),
                      graph.variables().assets().get(ByteStrings.decode(in.string(1)))));
      default -> null;
    };
  }

  private static LookupTable table(NodeCall in) {
    return in.value(0, LookupTable.class);
  }

  private static LookupTable.Entries entries(NodeCall in) {
    return new LookupTable.Entries(
        in.value(1, table(in).keyType()), in.value(2, table(in).valueType()));
  }

  private static Kernel change(Consumer<NodeCall> change) {
    return in -> {
      StringVariable.requireUntraced("the table", table(in).toString());
      change.accept(in);
      return Kernel.NOTHING;
    };
  }

  /** A missing asset fails only the runs that need its table. */
  private static void fromAsset(NodeView node, LookupTable table, @Nullable ByteString asset) {
    if (asset == null) {
      table.setWhyEmpty(
          "is read from a file that is not among the model's assets. Read the SavedModel's folder, with its assets.");
      return;
    }
    List<String> all = Stream.of(asset.toString(ISO_8859_1).replace("\r", "").split("\n")).toList();
    long wanted = node.integer("vocab_size", -1);
    List<String> lines = wanted < 0 ? all : all.subList(0, (int) Math.min(wanted, all.size()));
    if (lines.contains("") || lines.size() < wanted) {
      throw new IllegalArgumentException(
          lines.size() < wanted
              ? "its file has %s lines, not %s.".formatted(lines.size(), wanted)
              : "line %s of its file is empty.".formatted(lines.indexOf("") + 1));
    }
    table.set(
        new LookupTable.Entries(
            column(node, lines, node.integer("key_index"), table.keyType()),
            column(node, lines, node.integer("value_index"), table.valueType())));
  }

  private static GraphValue column(NodeView node, List<String> lines, long index, DataType type) {
    if (index == LINE_NUMBER) {
      return arange(lines.size()).add(node.integer("offset", 0));
    }
    Pattern delimiter = Pattern.compile(node.string("delimiter", "\t"), Pattern.LITERAL);
    ByteStrings cells =
        ByteStrings.vector(lines)
            .map(line -> {
              String[] parts =
                  index == WHOLE_LINE ? new String[] {line} : delimiter.split(line, -1);
              if (index >= parts.length) {
                throw new IllegalArgumentException(
                    "a line of its file has no column " + index + ".");
              }
              return parts[(int) Math.max(0, index)];
            });
    DType numeric = DataTypes.fromMessage(type);
    return numeric == null ? cells : TextLoader.numbers(cells, numeric);
  }
}
