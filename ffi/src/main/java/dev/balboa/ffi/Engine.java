package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Dnnl;
import java.lang.foreign.MemorySegment;

/** oneDNN's CPU engine and the attributes of all our primitives. Both live as long as the JVM. */
final class Engine {
  static final MemorySegment CPU =
      Status.create("create an engine", out -> Dnnl.dnnl_engine_create(out, Dnnl.dnnl_cpu(), 0));
  static final MemorySegment ATTRIBUTES = createAttributes();

  private Engine() {}

  private static MemorySegment createAttributes() {
    MemorySegment attributes = Status.create("create attributes", Dnnl::dnnl_primitive_attr_create);
    // Only with scratch memory from the caller can one primitive run on several threads at once.
    Status.check(
        Dnnl.dnnl_primitive_attr_set_scratchpad_mode(attributes, Dnnl.dnnl_scratchpad_mode_user()),
        "set the scratchpad mode");
    // Otherwise an environment variable could lower the precision.
    Status.check(
        Dnnl.dnnl_primitive_attr_set_fpmath_mode(attributes, Dnnl.dnnl_fpmath_mode_strict()),
        "set the math mode");
    return attributes;
  }
}
