package dev.balboa.stress.fuzz;

import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.variable;

import dev.balboa.DType;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.io.Checkpoints;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Restores Balboa's checkpoints into a tree with every kind of leaf. */
final class CheckpointTarget implements Target {
  /** The tree. It holds one variable twice. */
  record State(Tensor w, List<Variable> v, Rng random, Map<String, Object> rest) {}

  private final Variable shared = variable(ones(2));
  private final State template =
      new State(
          ones(2, 1),
          List.of(shared, shared),
          rng(1),
          Map.of("a/b", "text", "e", DType.INT8, "n", 3, "c", 'c', "z", new boolean[2]));

  @Override
  public List<byte[]> seeds() throws IOException {
    return List.of(Samples.written(file -> Checkpoints.save(file, template)));
  }

  @Override
  public String words() {
    return "\"balboa.checkpoint\": \"balboa.text/w\":\"\", FLOAT32 %2F " + SafetensorsTarget.WORDS;
  }

  @Override
  public void accept(byte[] input) throws IOException {
    State restored = Checkpoints.restore(SafetensorsTarget.file(input), template);
    Samples.touch(restored.w());
    Samples.touch(shared.value());
    Samples.touch(restored.random().random(3));
  }
}
