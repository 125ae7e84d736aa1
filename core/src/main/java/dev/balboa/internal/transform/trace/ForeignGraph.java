package dev.balboa.internal.transform.trace;

import dev.balboa.graph.Graph;
import dev.balboa.graph.TensorInfo;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.Stream;

/** A graph that was read from a file. The package of each file format implements it. */
public non-sealed interface ForeignGraph extends Graph {
  /** Returns what a run may have to feed. */
  List<TensorInfo> inputs();

  /** Returns what a run is likely to fetch. */
  List<TensorInfo> outputs();

  /** Returns the op of each node. */
  Stream<String> ops();

  /** Returns the names of the nodes that could not run, by what they lack. */
  SortedMap<String, List<String>> lacks();

  /** As {@link #lacks()}, for the nodes that a run needs. */
  SortedMap<String, List<String>> lacks(List<String> feeds, List<String> fetches);
}
