package dev.balboa.stress.fuzz;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;

import dev.balboa.Tensor;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;

/** Reads and updates a tensor through index strings. */
final class IndexTarget implements Target {
  private static final int COUNT = 2 * 3 * 4 * 30;

  /** Large enough to lie outside the heap. */
  private final Tensor positions = arange(COUNT).reshape(2, 3, 4, 30).keep();

  private final List<Tensor> picks =
      List.of(tensor(new int[] {1, -1}), tensor(new boolean[] {true, false, true}), tensor(0));

  @Override
  public List<byte[]> seeds() {
    return Samples.utf8(
        "1:, ::-1", "..., None, -1", "[0, 1], :, [[2], [3]]", "[True, False], 1:-1:2", "?, ?", "");
  }

  @Override
  public String words() {
    return "... None, np.newaxis True false [[ ]] [], :: ?, " + Samples.LIMITS;
  }

  @Override
  public void accept(byte[] input) {
    String text = new String(input, StandardCharsets.UTF_8);
    Tensor[] tensors =
        IntStream.range(0, (int) text.chars().filter(c -> c == '?').count())
            .mapToObj(i -> picks.get(i % picks.size()))
            .toArray(Tensor[]::new);
    try {
      var _ = positions.at(text, tensors);
      // Lists broadcast against each other, so a short text may rightly pick very many elements.
      Meter.run(() -> check(text, tensors));
    } catch (IllegalArgumentException | IndexOutOfBoundsException refusal) {
      Refusals.requireDeliberate(refusal);
    }
  }

  /** An update must change just the elements that the same indices read. */
  private void check(String text, Tensor[] tensors) {
    long[] updated = positions.at(text, tensors).set(-1).toLongArray();
    boolean[] picked = new boolean[COUNT];
    for (long position : positions.get(text, tensors).toLongArray()) {
      if (position < 0 || position >= COUNT) {
        throw new AssertionError(text + " reads outside the tensor");
      }
      picked[(int) position] = true;
    }
    if (IntStream.range(0, COUNT).anyMatch(i -> updated[i] != (picked[i] ? -1 : i))) {
      throw new AssertionError(text + " reads and updates different elements");
    }
  }
}
