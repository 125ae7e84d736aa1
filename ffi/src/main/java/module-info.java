import org.jspecify.annotations.NullMarked;

/** Balboa's calls into native code: oneDNN, OpenBLAS and the memory allocator. */
@NullMarked
@SuppressWarnings("module") // dev.balboa is compiled after this.
module dev.balboa.ffi {
  requires static org.jspecify;

  exports dev.balboa.ffi to
      dev.balboa;
}
