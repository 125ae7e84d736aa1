package dev.balboa.tensorflow.run;

import dev.balboa.internal.loading.MissingOps;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.transform.state.VariableHolders;
import dev.balboa.relocated.proto.FunctionDef;
import dev.balboa.relocated.proto.NameAttrList;
import dev.balboa.tensorflow.builtins.Builtins;
import dev.balboa.tensorflow.builtins.Kernel;
import dev.balboa.tensorflow.builtins.Surroundings;
import dev.balboa.tensorflow.builtins.VariableStore;
import dev.balboa.tensorflow.nodes.Vertex;
import dev.balboa.tensorflow.nodes.Wiring;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes programs, with all the functions that they can call. Each node is loaded once, so that all
 * programs share its constant or its generator. Failures are not kept, since a user may yet
 * register a loader.
 */
final class Linker {
  private record Loaded(Kernel kernel, List<Subroutine> callees) {}

  private final Wiring graph;
  private final VariableStore variables;

  // Guarded by this.
  private final Map<Vertex, Loaded> loaded = new HashMap<>();
  private final Map<NameAttrList, Subroutine> functions = new HashMap<>();

  Linker(Wiring graph, VariableStore variables) {
    this.graph = graph;
    this.variables = variables;
  }

  /** Returns the program of a pruned graph, or throws an error that lists all that it lacks. */
  synchronized NodeProgram link(Scheduler scheduler) {
    MissingOps lacks = lacks(scheduler.needed());
    lacks.throwIfAny();
    return scheduler.program(this::kernelOf);
  }

  /** Loads some nodes and the functions that they call, and returns what is lacking. */
  synchronized MissingOps lacks(Collection<Vertex> nodes) {
    // What a loader makes must outlast the scope or the trace that the first run happens to be in.
    return Scope.outside(() -> VariableHolders.outside(() -> loadWithCallees(nodes)));
  }

  private MissingOps loadWithCallees(Collection<Vertex> nodes) {
    MissingOps lacks = new MissingOps();
    Deque<Subroutine> called = new ArrayDeque<>();
    Set<Subroutine> seen = new HashSet<>();
    load(nodes, "", called, lacks);
    while (!called.isEmpty()) {
      Subroutine function = called.pop();
      if (!seen.add(function)) {
        continue;
      }
      try {
        Scheduler body = function.body(graph.library());
        if (load(body.needed(), function.name() + "/", called, lacks) && !function.isReady()) {
          function.setProgram(body.program(this::kernelOf));
        }
      } catch (IllegalArgumentException damage) {
        function.forgetBody();
        lacks.add("a function: " + damage.getMessage(), function.name());
      }
    }
    return lacks;
  }

  private boolean load(
      Collection<Vertex> nodes, String prefix, Deque<Subroutine> called, MissingOps lacks) {
    boolean isComplete = true;
    for (Vertex node : nodes) {
      try {
        called.addAll(loaded.computeIfAbsent(node, _ -> load(node, !prefix.isEmpty())).callees());
      } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException problem) {
        lacks.add(node.op(), prefix + node.name(), problem);
        isComplete = false;
      }
    }
    return isComplete;
  }

  private Loaded load(Vertex node, boolean isInFunction) {
    List<Subroutine> callees = new ArrayList<>();
    Surroundings surroundings =
        new Surroundings() {
          @Override
          public Callee function(NameAttrList name) {
            callees.add(functions.computeIfAbsent(essentials(name), Subroutine::new));
            return callees.getLast();
          }

          @Override
          public VariableStore variables() {
            return variables;
          }
        };
    if (graph.library().containsKey(node.op())) {
      return new Loaded(Builtins.call(node.view(), surroundings), callees);
    }
    Kernel kernel = Builtins.load(node.view().withInputCount(node.inputs().size()), surroundings);
    return new Loaded(
        isInFunction && graph.outputsOf(node) == null ? withOneOutput(kernel) : kernel, callees);
  }

  /** A body refers to outputs by their names, and those of a user's op are unknown. */
  private static Kernel withOneOutput(Kernel kernel) {
    return in -> {
      @Nullable Object[] outputs = kernel.apply(in);
      if (outputs.length > 1) {
        throw new IllegalArgumentException(
            "inside a function, an op that TensorFlow lacks can have only one output.");
      }
      return outputs;
    };
  }

  /** Drops the attributes that a function does not declare, so that its calls share one program. */
  private NameAttrList essentials(NameAttrList call) {
    NameAttrList.Builder essential = NameAttrList.newBuilder().setName(call.getName());
    FunctionDef function =
        graph.library().getOrDefault(call.getName(), FunctionDef.getDefaultInstance());
    for (var declared : function.getSignature().getAttrList()) {
      if (call.containsAttr(declared.getName())) {
        essential.putAttr(declared.getName(), call.getAttrOrThrow(declared.getName()));
      }
    }
    NameAttrList key = essential.build();
    // A function that passes itself an ever deeper attribute would have no end of instances.
    if (key.getSerializedSize() > 1 << 12) {
      throw new IllegalArgumentException("the attributes of its function take more than 4 kB.");
    }
    return key;
  }

  private Kernel kernelOf(Vertex node) {
    return Objects.requireNonNull(loaded.get(node)).kernel();
  }
}
