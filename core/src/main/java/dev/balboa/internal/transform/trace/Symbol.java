package dev.balboa.internal.transform.trace;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.tensor.Transform;
import org.jspecify.annotations.Nullable;

/** A result of a node in a graph that is being recorded. */
@SuppressWarnings("serial") // Only its proxy is ever written.
final class Symbol extends Tracer {
  private final Recorder recorder;
  private final Node.Value value;
  private final Spec spec;
  private final @Nullable Dense knownEntries;

  Symbol(Recorder recorder, Node.Value value, Spec spec, @Nullable Dense knownEntries) {
    this.recorder = recorder;
    this.value = value;
    this.spec = spec;
    this.knownEntries = knownEntries;
  }

  Node.Value value() {
    return value;
  }

  String name() {
    return recorder.nameOf(value);
  }

  @Override
  public DType dtype() {
    return spec.dtype();
  }

  @Override
  public Shape shape() {
    return spec.shape();
  }

  @Override
  public Transform transform() {
    return recorder;
  }

  @Override
  public @Nullable Dense underlying() {
    return null;
  }

  @Override
  public @Nullable Dense knownEntries() {
    return knownEntries;
  }
}
