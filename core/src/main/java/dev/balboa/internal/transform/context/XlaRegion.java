package dev.balboa.internal.transform.context;

import dev.balboa.graph.XlaContext;
import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.internal.transform.trace.Tracing;
import org.jspecify.annotations.Nullable;

/** A group of calls that are marked for XLA compilation. They stay in the enclosing body. */
public final class XlaRegion extends Region implements XlaContext {
  /** Makes a context with no values. */
  public XlaRegion(String name, @Nullable Region outer) {
    super(name, outer);
  }

  /** See {@link XlaContext#create}. */
  public static XlaRegion create(String name) {
    NodeNames.check("XlaContext", name);
    Tracing tracing = Tracing.current();
    if (tracing == null) {
      throw new IllegalStateException("XlaContext: a context can be made only inside trace.");
    }
    XlaRegion region = new XlaRegion(tracing.contextName(name), tracing.region());
    region.setRecording(tracing, null);
    return region;
  }
}
