import org.jspecify.annotations.NullMarked;

/** NumPy-style tensors for Java. */
@NullMarked
module dev.balboa {
  requires com.google.protobuf;
  requires dev.balboa.ffi;
  requires static transitive org.jspecify;

  exports dev.balboa;

  // The protobuf runtime reaches generated accessors by reflection.
  exports dev.balboa.internal.proto to
      com.google.protobuf;
}
