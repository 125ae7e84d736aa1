package dev.balboa.tensorflow.run;

import static java.util.Objects.requireNonNull;

import dev.balboa.relocated.proto.FunctionDef;
import dev.balboa.relocated.proto.NameAttrList;
import dev.balboa.tensorflow.builtins.Run;
import dev.balboa.tensorflow.builtins.Surroundings;
import dev.balboa.tensorflow.nodes.FunctionBody;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A function of the library. It gets its program after its callers, so that it can call itself. */
final class Subroutine implements Surroundings.Callee {
  private final NameAttrList name;

  // Written under the linker's lock, before any run can call this.
  private @Nullable FunctionBody body;
  private @Nullable Scheduler scheduler;
  private @Nullable NodeProgram program;

  Subroutine(NameAttrList name) {
    this.name = name;
  }

  String name() {
    return name.getName();
  }

  /** Returns its pruned body, or throws if it is missing or damaged. */
  Scheduler body(Map<String, FunctionDef> library) {
    if (scheduler == null) {
      body = new FunctionBody(name, library);
      scheduler = new Scheduler(body.arguments(), body.results(), body.effects());
    }
    return scheduler;
  }

  /** Drops a body whose ordering has failed half way. */
  void forgetBody() {
    scheduler = null;
  }

  boolean isReady() {
    return program != null;
  }

  void setProgram(NodeProgram ready) {
    program = ready;
  }

  @Override
  public @Nullable Object[] call(Object[] arguments, Run run) {
    int count = requireNonNull(body).arguments().size();
    if (arguments.length != count) {
      throw new IllegalArgumentException(
          "%s takes %s arguments, not %s.".formatted(this, count, arguments.length));
    }
    run.enter(this);
    @Nullable Object[] results = requireNonNull(program).run(arguments, run);
    run.leave();
    return results;
  }

  @Override
  public boolean passesOn(int position) {
    FunctionBody joined = requireNonNull(body);
    return position < Math.min(joined.results().size(), joined.arguments().size())
        && joined.results().get(position).source().equals(joined.arguments().get(position));
  }

  @Override
  public String toString() {
    return "the function \"" + name() + "\"";
  }
}
