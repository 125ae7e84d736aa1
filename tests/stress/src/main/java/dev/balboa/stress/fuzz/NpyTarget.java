package dev.balboa.stress.fuzz;

import dev.balboa.Tensor;
import dev.balboa.io.Npy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads npy files. */
final class NpyTarget implements Target {
  @Override
  public List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (Tensor tensor : Samples.tensors().values()) {
      seeds.add(Samples.written(file -> Npy.write(file, tensor)));
    }
    return seeds;
  }

  @Override
  public String words() {
    return "'descr': 'shape': 'fortran_order': True False '>f8' '|O' '<c8' '?' [( 1, 0, 2L, u' "
        + Samples.LIMITS;
  }

  @Override
  public void accept(byte[] input) throws IOException {
    Samples.touch(Npy.read(Samples.file(input)));
  }
}
