package dev.balboa.tensorflow.text;

import dev.balboa.GraphValue;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Joins each run of so many neighbouring words. */
final class NGrams implements TextOperation {
  private static final int WIDEST = 1000;

  private final String separator;
  private final String leftPad;
  private final String rightPad;
  private final long[] widths;
  private final long padWidth;
  private final boolean keepsShortRows;

  NGrams(NodeView node) {
    separator = StringOps.bytes(node, "separator");
    leftPad = StringOps.bytes(node, "left_pad");
    rightPad = StringOps.bytes(node, "right_pad");
    widths = node.integers("ngram_widths");
    padWidth = node.integer("pad_width");
    keepsShortRows = node.bool("preserve_short_sequences");
    if (LongStream.of(widths).anyMatch(width -> width < 1 || width > WIDEST) || padWidth > WIDEST) {
      throw node.unsupported(padWidth > WIDEST ? "pad_width" : "ngram_widths");
    }
  }

  @Override
  public List<GraphValue> apply(Operands in) {
    Rows<String> grams =
        new Rows<>(
            Rows.ragged(in.strings(0).elements(), in.tensor(1)).rows().stream()
                .map(this::ofRow)
                .toList());
    return List.of(ByteStrings.vector(grams.values()), grams.splits(in.tensor(1).dtype()));
  }

  private List<String> ofRow(List<String> words) {
    List<String> grams = new ArrayList<>();
    for (long width : widths) {
      List<String> padded =
          padded(words, (int) (padWidth < 0 ? width - 1 : Math.min(padWidth, width - 1)));
      for (int start = 0; start + width <= padded.size(); start++) {
        grams.add(String.join(separator, padded.subList(start, start + (int) width)));
      }
    }
    boolean isShort = keepsShortRows && grams.isEmpty() && !words.isEmpty();
    return isShort
        ? List.of(String.join(separator, padded(words, (int) Math.max(0, padWidth))))
        : grams;
  }

  private List<String> padded(List<String> words, int count) {
    return Stream.of(
            Collections.nCopies(count, leftPad), words, Collections.nCopies(count, rightPad))
        .flatMap(List::stream)
        .toList();
  }
}
