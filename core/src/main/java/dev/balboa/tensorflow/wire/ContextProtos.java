package dev.balboa.tensorflow.wire;

import dev.balboa.graph.Context;
import dev.balboa.internal.transform.collection.ScopePrefix;
import dev.balboa.internal.transform.context.CondRegion;
import dev.balboa.internal.transform.context.Region;
import dev.balboa.internal.transform.context.WhileRegion;
import dev.balboa.internal.transform.context.XlaRegion;
import dev.balboa.relocated.proto.CondContextDef;
import dev.balboa.relocated.proto.ControlFlowContextDef;
import dev.balboa.relocated.proto.ValuesDef;
import dev.balboa.relocated.proto.WhileContextDef;
import dev.balboa.relocated.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts branches and loops, with those inside them, to and from TensorFlow's messages. */
public final class ContextProtos {
  private final ScopePrefix scope;

  private ContextProtos(String op, String scope) {
    this.scope = ScopePrefix.of(op, scope);
  }

  /** Returns a serialized CondContextDef. */
  public static byte[] toBytes(CondRegion branch, String exportScope) {
    return exporter(branch, exportScope).message(branch).toByteArray();
  }

  /** Returns a serialized WhileContextDef. */
  public static byte[] toBytes(WhileRegion loop, String exportScope) {
    return exporter(loop, exportScope).message(loop).toByteArray();
  }

  /** Returns the branch that a CondContextDef describes. */
  public static CondRegion branch(byte[] def, String importScope) {
    try {
      return new ContextProtos("fromProto", importScope).read(CondContextDef.parseFrom(def), null);
    } catch (InvalidProtocolBufferException cause) {
      throw new IllegalArgumentException(
          "fromProto: the bytes are not a CondContextDef: " + cause.getMessage(), cause);
    }
  }

  /** Returns the loop that a WhileContextDef describes. */
  public static WhileRegion loop(byte[] def, String importScope) {
    try {
      return new ContextProtos("fromProto", importScope).read(WhileContextDef.parseFrom(def), null);
    } catch (InvalidProtocolBufferException cause) {
      throw new IllegalArgumentException(
          "fromProto: the bytes are not a WhileContextDef: " + cause.getMessage(), cause);
    }
  }

  private static ContextProtos exporter(Region region, String exportScope) {
    ContextProtos exporter = new ContextProtos("toProto", exportScope);
    if (!exporter.scope.holds(region.name())) {
      throw new IllegalArgumentException(
          "toProto: the context \"%s\" lies outside the export scope \"%s\"."
              .formatted(region.name(), exportScope));
    }
    return exporter;
  }

  private CondContextDef message(CondRegion branch) {
    return CondContextDef.newBuilder()
        .setContextName(scope.strip(branch.name()))
        .setPredName(scope.strip(branch.predicate().orElseThrow(() -> unfinished(branch))))
        .setPivotName(scope.strip(branch.pivotTensor()))
        .setBranch(branch.branch() ? 1 : 0)
        .setValuesDef(values(branch))
        .addAllNestedContexts(nested(branch))
        .build();
  }

  private WhileContextDef message(WhileRegion loop) {
    WhileRegion.Frame frame = loop.frame().orElseThrow(() -> unfinished(loop));
    return WhileContextDef.newBuilder()
        .setContextName(scope.strip(loop.name()))
        .setParallelIterations(frame.parallelIterations())
        .setBackProp(loop.backPropagate())
        .setSwapMemory(loop.swapsMemory())
        .setPivotName(scope.strip(frame.condition()))
        .setPivotForPredName(scope.strip(frame.predicatePivot()))
        .setPivotForBodyName(scope.strip(frame.bodyPivot()))
        .addAllLoopEnterNames(exported(frame.enters()))
        .addAllLoopExitNames(exported(frame.exits()))
        .setMaximumIterationsName(scope.holds(frame.limit()) ? scope.strip(frame.limit()) : "")
        .setValuesDef(values(loop))
        .addAllNestedContexts(nested(loop))
        .build();
  }

  private static IllegalStateException unfinished(Region region) {
    return new IllegalStateException(
        "toProto: the context \"%s\" is one of a trace, which has no pivots or guards. Take it from Graph.contexts()."
            .formatted(region.name()));
  }

  /** TensorFlow looks every name up on import, so those beyond the scope must be left out. */
  private ValuesDef values(Region region) {
    ValuesDef.Builder def = ValuesDef.newBuilder().addAllValues(exported(region.values()));
    region
        .externalValues()
        .forEach((outside, standIn) -> {
          if (scope.holds(outside)) {
            def.putExternalValues(scope.strip(outside), scope.strip(standIn));
          }
        });
    return def.build();
  }

  private List<String> exported(Collection<String> names) {
    return names.stream().filter(scope::holds).map(scope::strip).toList();
  }

  /** An XLA context has no message, so those inside it count as its outer context's. */
  private List<ControlFlowContextDef> nested(Region region) {
    List<ControlFlowContextDef> defs = new ArrayList<>();
    for (Context inner : region.innerContexts()) {
      switch (inner) {
        case CondRegion branch ->
            defs.add(ControlFlowContextDef.newBuilder().setCondCtxt(message(branch)).build());
        case WhileRegion loop ->
            defs.add(ControlFlowContextDef.newBuilder().setWhileCtxt(message(loop)).build());
        case XlaRegion xla -> defs.addAll(nested(xla));
      }
    }
    return defs;
  }

  private CondRegion read(CondContextDef def, @Nullable Region outer) {
    String name = required("context_name", def.getContextName());
    if (def.getBranch() != 0 && def.getBranch() != 1) {
      throw new IllegalArgumentException(
          "fromProto: the branch of \"%s\" is %s, not 0 or 1.".formatted(name, def.getBranch()));
    }
    CondRegion branch =
        new CondRegion(name, outer, def.getBranch() == 1, required("pred_name", def.getPredName()));
    branch.setPivotTensor(required("pivot_name", def.getPivotName()));
    fill(branch, def.getValuesDef(), def.getNestedContextsList());
    return branch;
  }

  private WhileRegion read(WhileContextDef def, @Nullable Region outer) {
    String name = required("context_name", def.getContextName());
    if (def.getParallelIterations() < 1) {
      throw new IllegalArgumentException(
          "fromProto: the parallel_iterations of \"%s\" must be positive, not %s."
              .formatted(name, def.getParallelIterations()));
    }
    WhileRegion.Frame frame =
        new WhileRegion.Frame(
            required("pivot_name", def.getPivotName()),
            required("pivot_for_pred_name", def.getPivotForPredName()),
            required("pivot_for_body_name", def.getPivotForBodyName()),
            def.getLoopEnterNamesList().stream().map(scope::prepend).toList(),
            def.getLoopExitNamesList().stream().map(scope::prepend).toList(),
            scope.prepend(def.getMaximumIterationsName()),
            def.getParallelIterations());
    WhileRegion loop = new WhileRegion(name, outer, def.getBackProp(), null);
    loop.setFrame(frame);
    loop.setSwapsMemory(def.getSwapMemory());
    loop.setPivotTensor(frame.bodyPivot());
    fill(loop, def.getValuesDef(), def.getNestedContextsList());
    return loop;
  }

  private String required(String field, String name) {
    if (name.isEmpty()) {
      throw new IllegalArgumentException("fromProto: the context has no " + field + ".");
    }
    return scope.prepend(name);
  }

  private void fill(Region region, ValuesDef values, List<ControlFlowContextDef> nested) {
    values.getValuesList().forEach(value -> region.addValue(scope.prepend(value)));
    values
        .getExternalValuesMap()
        .forEach((outside, standIn) ->
            region.addExternalValue(scope.prepend(outside), scope.prepend(standIn)));
    for (ControlFlowContextDef def : nested) {
      // Each joins its outer context as it is made. TensorFlow leaves XLA contexts empty.
      if (def.hasCondCtxt()) {
        read(def.getCondCtxt(), region);
      } else if (def.hasWhileCtxt()) {
        read(def.getWhileCtxt(), region);
      }
    }
  }
}
