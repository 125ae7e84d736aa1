package dev.balboa.tensorflow;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static org.assertj.core.api.Assertions.*;

import com.google.protobuf.ByteString;
import dev.balboa.Tensor;
import dev.balboa.graph.CondContext;
import dev.balboa.graph.Context;
import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphKeys;
import dev.balboa.graph.WhileContext;
import dev.balboa.graph.XlaContext;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.CondContextDef;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.MetaGraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.WhileContextDef;

/** Contexts, collections and export scopes in a MetaGraphDef, as TensorFlow's classes read them. */
class MetaGraphTest {
  private static final Graph GRAPH =
      trace(
              (Tensor x) -> {
                Tensor outside = nameScope("s2", () -> cond(x.gt(0), () -> x, x::neg));
                GraphKeys.LOSSES.add("first", outside);
                return nameScope("s", () -> scoped(x));
              },
              placeholder("x", FLOAT64))
          .graph();

  /** Doubles what is below 10 and adds x to the rest, until 30 is reached. */
  private static Tensor scoped(Tensor x) {
    Tensor result =
        whileLoop(
            y -> y.lt(30),
            y -> XlaContext.create("xla").add(() -> cond(y.lt(10), () -> y.mul(2), () -> y.add(x))),
            x.add(1));
    GraphKeys.LOSSES.add("result", result);
    return result;
  }

  @Test
  void onlyOutermostContextsAreListed() throws IOException {
    MetaGraphDef meta = meta(ControlFlow.DATAFLOW, "");
    assertThat(members(meta, "cond_context")).hasSize(2);
    assertThat(members(meta, "while_context")).hasSize(1);
    WhileContextDef loop = WhileContextDef.parseFrom(members(meta, "while_context").getFirst());
    assertThat(opOf(meta, loop.getPivotName())).isEqualTo("LoopCond");
    assertThat(opOf(meta, loop.getPivotForPredName())).isEqualTo("Merge");
    assertThat(opOf(meta, loop.getPivotForBodyName())).isEqualTo("Identity");
    assertThat(loop.getLoopExitNamesList()).allMatch(name -> opOf(meta, name).equals("Exit"));
    assertThat(opOf(meta, loop.getValuesDef().getExternalValuesOrThrow("x:0"))).isEqualTo("Enter");
    assertThat(loop.getNestedContextsList())
        .extracting(nested -> nested.getCondCtxt().getBranch())
        .containsExactly(1, 0);
    assertThat(meta.getCollectionDefOrThrow("losses").getNodeList().getValueList())
        .containsExactly("first:0", "s/result:0");
    assertThat(meta(ControlFlow.FUNCTIONAL, "").getCollectionDefMap()).containsOnlyKeys("losses");
  }

  @Test
  void aContextComesBackFromItsMessageInAnotherScope() throws IOException {
    WhileContext loop = first(WhileContext.class);
    WhileContext same = WhileContext.fromProto(loop.toProto(""), "");
    assertThat(same.values()).isEqualTo(loop.values());
    assertThat(same.externalValues()).isEqualTo(loop.externalValues());
    assertThat(same.controlPivot()).isEqualTo(loop.controlPivot());

    WhileContext moved = WhileContext.fromProto(loop.toProto("s"), "t");
    assertThat(moved.name()).isEqualTo("t" + loop.name().substring(1));
    assertThat(moved.values()).allMatch(name -> name.startsWith("t/")).doesNotContain("t/x:0");
    assertThat(moved.innerContexts())
        .hasSize(2)
        .allMatch(inner -> inner.whileLoopContext().orElseThrow().equals(moved));

    WhileContextDef foreign =
        WhileContextDef.parseFrom(loop.toProto("")).toBuilder()
            .setSwapMemory(true)
            .setBackProp(false)
            .setParallelIterations(3)
            .clearMaximumIterationsName()
            .build();
    byte[] again = WhileContext.fromProto(foreign.toByteArray(), "t").toProto("t");
    assertThat(WhileContextDef.parseFrom(again)).isEqualTo(foreign);

    CondContext branch = CondContext.fromProto(first(CondContext.class).toProto("s2"), "");
    assertThat(branch.branch()).isTrue();
    assertThat(branch.predicate()).contains("cond/predicate:0");
    assertThat(branch.controlPivot()).contains("cond/then/pivot");
  }

  @Test
  void whatHasNoMessageIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> first(CondContext.class).toProto("s"))
        .withMessageContaining("outside the export scope");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> WhileContext.fromProto(new byte[] {-1}, ""))
        .withMessageContaining("not a WhileContextDef");
    byte[] third =
        CondContextDef.newBuilder().setContextName("c").setBranch(2).build().toByteArray();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CondContext.fromProto(third, ""))
        .withMessageContaining("0 or 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> meta(ControlFlow.DATAFLOW, "t"))
        .withMessageContaining("no node");
    assertThatIllegalStateException()
        .isThrownBy(() ->
            trace(
                (Tensor x) ->
                    cond(
                        x.gt(0),
                        () -> x.add(((CondContext) Context.current().get()).toProto("").length),
                        () -> x),
                placeholder("x", FLOAT64)))
        .withMessageContaining("Graph.contexts()");
  }

  @ParameterizedTest
  @EnumSource
  @Tag("full")
  void aScopeRunsOnceItsInputsAreMapped(ControlFlow form) throws IOException {
    MetaGraphDef meta = meta(form, "s");
    assertThat(members(meta, "unbound_inputs"))
        .containsExactly(ByteString.copyFromUtf8("$unbound_inputs_x"));
    assertThat(meta.getCollectionDefOrThrow("losses").getNodeList().getValueList())
        .containsExactly("result:0");
    assertThat(meta.getCollectionDefMap()).doesNotContainKey("cond_context");
    assertThat(meta.getGraphDef().getLibrary().getFunctionCount())
        .isEqualTo(form == ControlFlow.FUNCTIONAL ? 4 : 0);

    GraphDef.Builder mapped = meta.getGraphDef().toBuilder();
    for (NodeDef.Builder node : mapped.getNodeBuilderList()) {
      List<String> inputs = List.copyOf(node.getInputList());
      node.clearInput();
      inputs.forEach(input -> node.addInput(input.replace("$unbound_inputs_x", "fed")));
    }
    AttrValue type = AttrValue.newBuilder().setType(DataType.DT_DOUBLE).build();
    mapped.addNodeBuilder().setName("fed").setOp("Placeholder").putAttr("dtype", type);
    List<Values> results =
        Tf.run(mapped.build(), List.of("fed"), List.of(Values.of(tensor(6.0))), List.of("result"));
    assertThat(results.getFirst().data()).containsExactly(32);
  }

  private static <T> T first(Class<T> kind) {
    return GRAPH.contexts().stream().filter(kind::isInstance).map(kind::cast).findFirst().get();
  }

  private static MetaGraphDef meta(ControlFlow form, String scope) throws IOException {
    return MetaGraphDef.parseFrom(GraphFiles.toBytes(GRAPH, GraphFormat.META, form, scope));
  }

  private static List<ByteString> members(MetaGraphDef meta, String collection) {
    return meta.getCollectionDefOrThrow(collection).getBytesList().getValueList();
  }

  private static String opOf(MetaGraphDef meta, String tensor) {
    return meta.getGraphDef().getNodeList().stream()
        .filter(node -> tensor.startsWith(node.getName() + ":"))
        .findFirst()
        .orElseThrow()
        .getOp();
  }
}
