package dev.balboa.stress.fuzz;

import static dev.balboa.Balboa.einsum;
import static dev.balboa.Balboa.ones;

import dev.balboa.Tensor;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Evaluates Einstein sums, on operands that mostly suit their terms. */
final class EinsumTarget implements Target {
  @Override
  public List<byte[]> seeds() {
    return Samples.utf8("ij,jk->ik", "...ii->...", "bqd, bkd -> bqk", "i,i", "a...,...b,c", ",->");
  }

  @Override
  public String words() {
    return "... -> ,ij abcdefgh";
  }

  @Override
  public void accept(byte[] input) {
    String text = new String(input, StandardCharsets.UTF_8);
    String[] terms = text.split("->", -1)[0].split(",", -1);
    Meter.run(() -> {
      try {
        Tensor[] operands = Stream.of(terms).map(EinsumTarget::operand).toArray(Tensor[]::new);
        var _ = einsum(text, operands).toDoubleArray();
      } catch (IllegalArgumentException refusal) {
        Refusals.requireDeliberate(refusal);
      }
    });
  }

  /**
   * A letter gives its axis a size up to 3. Blanks add axes, and change sizes so that they clash.
   */
  private static Tensor operand(String term) {
    int blanks = (int) term.chars().filter(c -> c == ' ').count();
    IntStream letters = term.chars().filter(Character::isLetter).map(c -> (c + blanks / 3) % 4);
    IntStream extra = IntStream.range(0, term.contains("...") ? blanks : 0).map(i -> 2 - i % 2);
    return ones(IntStream.concat(extra, letters).asLongStream().toArray());
  }
}
