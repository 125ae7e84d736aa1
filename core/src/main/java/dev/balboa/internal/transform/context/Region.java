package dev.balboa.internal.transform.context;

import dev.balboa.Tensor;
import dev.balboa.graph.CondContext;
import dev.balboa.graph.Context;
import dev.balboa.graph.GradientLoopState;
import dev.balboa.graph.WhileContext;
import dev.balboa.graph.XlaContext;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.transform.trace.BodyRecorder;
import dev.balboa.internal.transform.trace.Tracing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The shared implementation of the kinds of {@link Context}. It does not implement that interface
 * itself, so that a user's switch over the three kinds is exhaustive.
 */
public abstract sealed class Region permits CondRegion, WhileRegion, XlaRegion {
  private final String name;
  private final @Nullable Region outer;
  private final List<Region> inner = new ArrayList<>();
  private final Set<String> values = new LinkedHashSet<>();
  private final Map<String, String> externalValues = new LinkedHashMap<>();
  private @Nullable String pivot;
  private @Nullable Tracing tracing;
  private @Nullable BodyRecorder body;

  Region(String name, @Nullable Region outer) {
    this.name = name;
    this.outer = outer;
    if (outer != null) {
      outer.inner.add(this);
    }
  }

  /** See {@link Context#current}. */
  public static Optional<Context> current() {
    return Optional.ofNullable(Tracing.current()).map(Tracing::region).map(Context.class::cast);
  }

  /** See {@link Context#name}. */
  public String name() {
    return name;
  }

  /** Returns the context around this one. */
  public @Nullable Region outer() {
    return outer;
  }

  /** See {@link Context#outerContext}. */
  public Optional<Context> outerContext() {
    return Optional.ofNullable((Context) outer);
  }

  /** See {@link Context#innerContexts}. */
  public List<Context> innerContexts() {
    return inner.stream().map(Context.class::cast).toList();
  }

  /** See {@link Context#values}. */
  public Set<String> values() {
    return Collections.unmodifiableSet(values);
  }

  /** See {@link Context#externalValues}. */
  public Map<String, String> externalValues() {
    return Collections.unmodifiableMap(externalValues);
  }

  /** Notes a tensor of its own. */
  public void addValue(String tensor) {
    values.add(tensor);
  }

  /** Forgets tensors whose nodes were left out of an export. */
  public void removeValues(Predicate<String> isGone) {
    values.removeIf(isGone);
  }

  /** Notes a tensor from outside, and its stand-in. */
  public void addExternalValue(String tensor, String standIn) {
    values.add(tensor);
    values.add(standIn);
    externalValues.put(tensor, standIn);
  }

  /** See {@link Context#controlPivot}. */
  public Optional<String> controlPivot() {
    return Optional.ofNullable(pivot);
  }

  /** Sets the control pivot: the node that the nodes added from now on wait for. */
  public void setPivot(String node) {
    pivot = node;
  }

  /** Returns the pivot's one output, by which TensorFlow's messages name it. */
  public String pivotTensor() {
    return controlPivot().orElseThrow() + ":0";
  }

  /** Sets the pivot to the node of a tensor. */
  public void setPivotTensor(String tensor) {
    setPivot(tensor.replaceFirst(":\\d+$", ""));
  }

  /** Marks it as being traced, into a body of its own or into the one around it. */
  public void setRecording(Tracing graph, @Nullable BodyRecorder recorder) {
    tracing = graph;
    body = recorder;
  }

  /** Marks it as finished. */
  public void endRecording() {
    tracing = null;
    body = null;
  }

  /** See {@link Context#enter}. */
  public void enter() {
    tracing("enter").enter(this, body);
  }

  /** See {@link Context#exit}. */
  public void exit() {
    Tracing graph = tracing("exit");
    if (!equals(graph.region()) || graph.isOpenedLast(body)) {
      throw new IllegalStateException(
          "exit: the context \"%s\" is not the one that was entered last.".formatted(name));
    }
    graph.exit();
  }

  /** See {@link Context#exitResult}. */
  public void exitResult(List<Tensor> results) {
    if (outer != null) {
      results.forEach(result -> BodyRecorder.nameOf(result).ifPresent(outer::addValue));
    }
  }

  /** See {@link Context#add(Tensor)}. */
  public Tensor add(Tensor value) {
    tracing("add");
    Dispatch.usable("add", value);
    if (body != null && body.owns(value)) {
      return value;
    }
    Tensor outside = outer == null ? value : outer.add(value);
    return body == null ? outside : body.standIn(outside);
  }

  /** See {@link Context#add(Supplier)}. */
  public <T extends @Nullable Object> T add(Supplier<T> code) {
    Tracing graph = tracing("add");
    int depth = graph.depth();
    enter();
    try {
      return code.get();
    } finally {
      graph.exitTo(depth);
    }
  }

  /** See {@link Context#backPropagate}. */
  public boolean backPropagate() {
    return whileLoopContext().map(Context::backPropagate).orElse(false);
  }

  /** See {@link Context#gradientLoopState}. */
  public Optional<GradientLoopState> gradientLoopState() {
    return whileLoopContext().flatMap(Context::gradientLoopState);
  }

  /** See {@link Context#condContext}. */
  public Optional<CondContext> condContext() {
    return nearest(CondContext.class);
  }

  /** See {@link Context#whileLoopContext}. */
  public Optional<WhileContext> whileLoopContext() {
    return nearest(WhileContext.class);
  }

  /** See {@link Context#xlaContext}. */
  public Optional<XlaContext> xlaContext() {
    return nearest(XlaContext.class);
  }

  private <T> Optional<T> nearest(Class<T> kind) {
    Region region = this;
    while (region != null && !kind.isInstance(region)) {
      region = region.outer;
    }
    return Optional.ofNullable(kind.cast(region));
  }

  private Tracing tracing(String op) {
    if (tracing == null || !tracing.equals(Tracing.current())) {
      throw new IllegalStateException(
          "%s: this thread is not tracing the context \"%s\".".formatted(op, name));
    }
    return tracing;
  }

  @Override
  public String toString() {
    return getClass().getInterfaces()[0].getSimpleName() + " \"" + name + "\"";
  }
}
