package dev.balboa.internal.jit;

import static java.util.Objects.requireNonNull;

import dev.balboa.Compiled;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Stops;
import dev.balboa.internal.tensor.tree.Tree;
import dev.balboa.internal.transform.context.XlaRegion;
import dev.balboa.internal.transform.trace.Recorder;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A function with a recording for each kind of argument that it has lately been given.
 *
 * @param <I> the input tree
 * @param <O> the output tree
 */
public final class CompiledFunction<I, O> implements Compiled<I, O> {
  static final String OP = "jit";

  private final Function<I, O> function;
  private final Recordings recordings = new Recordings();

  /** Takes the function, which is not called yet. */
  public CompiledFunction(Function<I, O> function) {
    this.function = requireNonNull(function, "jit: the function is null.");
  }

  @Override
  public O apply(I input) {
    Stops.beforeCall();
    boolean isRecorded = Recorder.isOpen();
    Recordings.Entry latest = isRecorded ? null : recordings.latest();
    List<Tensor> leaves = latest == null ? null : latest.signature().leavesOf(input);
    if (latest != null && leaves != null) {
      return latest.recording().call(usable(leaves));
    }
    Tree arguments = arguments(input);
    if (isRecorded) {
      return inline(input);
    }
    return recordingFor(arguments).call(arguments.leaves());
  }

  @Override
  public String plan(I input) {
    return recordingFor(arguments(input)).toString();
  }

  private static Tree arguments(@Nullable Object input) {
    Tree arguments = Tree.of(OP, input);
    var _ = usable(arguments.leaves());
    return arguments;
  }

  private static List<Tensor> usable(List<Tensor> leaves) {
    for (int i = 0; i < leaves.size(); i++) {
      Dispatch.usable(OP, leaves.get(i));
    }
    return leaves;
  }

  /**
   * Inside a trace, the function's calls are recorded into that graph, marked for XLA compilation.
   */
  private O inline(I input) {
    XlaRegion region = XlaRegion.create(OP);
    O output = region.add(() -> function.apply(input));
    region.exitResult(Tree.of(OP, output).leaves());
    return output;
  }

  private Recording recordingFor(Tree arguments) {
    Recording recording = recordings.find(arguments);
    if (recording == null) {
      Signature signature = Signature.of(arguments);
      recording = Recording.of(function, arguments);
      if (recording.isReusable()) {
        recordings.add(signature, recording);
      }
    }
    return recording;
  }
}
