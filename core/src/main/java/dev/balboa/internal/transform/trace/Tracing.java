package dev.balboa.internal.transform.trace;

import dev.balboa.internal.tensor.Transform;
import dev.balboa.internal.transform.context.Region;
import dev.balboa.internal.transform.context.XlaRegion;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the recorders of one graph and its bodies share: the current context and name scope. */
public final class Tracing {
  private record Earlier(@Nullable Region region, Place place, @Nullable Transform floor) {}

  private final NodeNames contextNames = new NodeNames();
  private final Deque<Earlier> entered = new ArrayDeque<>();
  private @Nullable GraphRecorder graph;
  private @Nullable Region region;
  private Place place = Place.NONE;

  Tracing() {}

  /** Returns that of the graph which this thread is recording. */
  public static @Nullable Tracing current() {
    Recorder recorder = Recorder.current();
    return recorder == null ? null : recorder.tracing;
  }

  /** Runs code whose calls, if they are recorded, lie in some place inside the current one. */
  public static <T extends @Nullable Object> T within(Place inner, Supplier<T> code) {
    Tracing tracing = current();
    if (tracing == null) {
      return code.get();
    }
    Place before = tracing.place;
    tracing.place = before.around(inner);
    try {
      return code.get();
    } finally {
      tracing.place = before;
    }
  }

  /** Returns the current context. */
  public @Nullable Region region() {
    return region;
  }

  /** Returns a name for a new context, inside the current one and its name scope. */
  public String contextName(String wanted) {
    Region owner = region;
    while (owner instanceof XlaRegion) {
      owner = owner.outer();
    }
    return contextNames.unique((owner == null ? "" : owner.name() + "/") + place.scope() + wanted);
  }

  /**
   * Makes a context current. From then on its body, or one inside it, records the calls on traced
   * tensors.
   */
  public void enter(Region next, @Nullable Recorder body) {
    entered.push(new Earlier(region, place, Transform.floor()));
    region = next;
    if (body == null) {
      place = place.around(new Place("", next.name()));
    } else {
      place = Place.NONE;
      Transform.setFloor(body);
    }
  }

  /** Makes the context current that was so before the last {@link #enter}. */
  public void exit() {
    Earlier earlier = entered.pop();
    region = earlier.region();
    place = earlier.place();
    Transform.setFloor(earlier.floor());
  }

  /** Returns how many contexts have been entered and not left. */
  public int depth() {
    return entered.size();
  }

  /** Leaves the contexts that were entered since {@link #depth} had some value. */
  public void exitTo(int depth) {
    while (entered.size() > depth) {
      exit();
    }
  }

  /** Returns whether the last {@link #enter} was the one that opened some body. */
  public boolean isOpenedLast(@Nullable BodyRecorder body) {
    return body != null && entered.size() == body.depth() + 1;
  }

  Place place() {
    return place;
  }

  @Nullable GraphRecorder graph() {
    return graph;
  }

  void setGraph(GraphRecorder recorder) {
    graph = recorder;
  }
}
