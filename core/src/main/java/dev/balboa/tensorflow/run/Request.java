package dev.balboa.tensorflow.run;

import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.Wiring;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What a run is given and asked for, by name.
 *
 * @param graph whose names they are
 * @param feeds the tensors that are fed
 * @param fetches those that are fetched
 * @param targets the nodes that are run for their effect
 */
record Request(Wiring graph, List<String> feeds, List<String> fetches, List<String> targets) {
  Scheduler scheduler() {
    Set<Edge> fed = new LinkedHashSet<>();
    for (String name : feeds) {
      if (!fed.add(graph.output(name))) {
        throw new IllegalArgumentException("\"%s\" is fed twice.".formatted(graph.output(name)));
      }
    }
    return new Scheduler(
        List.copyOf(fed),
        fetches.stream().map(graph::output).toList(),
        targets.stream().map(name -> graph.output(name).node()).toList());
  }

  /** Returns whether a name is that of one of the graph's nodes, or of an output of one. */
  boolean knows(String name) {
    return graph.has(name) || graph.has(name.substring(0, Math.max(0, name.lastIndexOf(':'))));
  }

  Request withFeeds(List<String> others) {
    return new Request(graph, others, fetches, targets);
  }
}
