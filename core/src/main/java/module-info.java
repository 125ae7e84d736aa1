import org.jspecify.annotations.NullMarked;

/** NumPy-style tensors for Java. */
@NullMarked
module dev.balboa {
  requires com.fasterxml.jackson.core;
  requires de.siegmar.fastcsv;
  requires dev.balboa.ffi;
  requires dev.balboa.kernels;
  requires dev.balboa.relocated;
  requires ejml.core;
  requires ejml.ddense;
  requires ejml.dsparse;
  requires java.desktop;
  requires jdk.management;
  requires re2j;
  requires static transitive org.jspecify;

  exports dev.balboa;
  exports dev.balboa.data;
  exports dev.balboa.fft;
  exports dev.balboa.graph;
  exports dev.balboa.integrate;
  exports dev.balboa.io;
  exports dev.balboa.layers;
  exports dev.balboa.linalg;
  exports dev.balboa.metrics;
  exports dev.balboa.nn;
  exports dev.balboa.onnx;
  exports dev.balboa.optimize;
  exports dev.balboa.signal;
  exports dev.balboa.sparse;
  exports dev.balboa.stats;
  exports dev.balboa.tensorflow;
  exports dev.balboa.internal.files to
      dev.balboa.plot;
  exports dev.balboa.internal.tensor.text to
      dev.balboa.plot;
}
