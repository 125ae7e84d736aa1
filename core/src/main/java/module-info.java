import org.jspecify.annotations.NullMarked;

/** NumPy-style tensors for Java. */
@NullMarked
module dev.balboa {
  requires com.google.protobuf;
  requires dev.balboa.ffi;
  requires static transitive org.jspecify;

  exports dev.balboa;
}
