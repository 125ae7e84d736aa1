package dev.balboa.tensorflow.builtins;

import dev.balboa.relocated.proto.NameAttrList;
import org.jspecify.annotations.Nullable;

/** What a built-in op can ask of the graph around its node. */
public interface Surroundings {
  /** A function of the library. It is ready by the time that a run starts. */
  interface Callee {
    /** Returns its results, with null for a dead one. */
    @Nullable Object[] call(Object[] arguments, Run run);

    /** Returns whether one of its results is just the argument at the same position. */
    boolean passesOn(int position);
  }

  /** Returns a function, all of which the node is then known to need. */
  Callee function(NameAttrList name);

  /** Returns the graph's variables. */
  VariableStore variables();
}
