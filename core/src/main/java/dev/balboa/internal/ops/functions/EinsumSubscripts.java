package dev.balboa.internal.ops.functions;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The labels that an Einstein sum's text gives its operands and its result. A letter is its
 * character code, and the axes of an ellipsis are -1, -2, ... from its end.
 *
 * @param inputs the labels of each operand's axes
 * @param output those of the result's
 */
record EinsumSubscripts(List<List<Integer>> inputs, List<Integer> output) {
  private static final String ELLIPSIS = "...";
  private static final Pattern TERM = Pattern.compile("[a-zA-Z]*+(\\.\\.\\.)?+[a-zA-Z]*+");

  static EinsumSubscripts parse(String text, List<Tensor> operands) {
    String[] sides = text.replaceAll("\\s", "").split("->", -1);
    String[] terms = sides[0].split(",", -1);
    if (sides.length > 2 || terms.length != operands.size()) {
      throw refusal(
          text,
          "it must have a term for each of the "
              + operands.size()
              + " operands, and at most one ->");
    }
    List<List<Integer>> inputs = new ArrayList<>();
    int widest = 0;
    for (int i = 0; i < terms.length; i++) {
      int spare = operands.get(i).rank() - terms[i].replace(ELLIPSIS, "").length();
      inputs.add(labels(text, terms[i], spare));
      if (inputs.getLast().size() != operands.get(i).rank()) {
        throw refusal(
            text, "the term \"%s\" does not suit %s".formatted(terms[i], Spec.of(operands.get(i))));
      }
      widest = Math.max(widest, spare);
    }
    List<Integer> all = inputs.stream().flatMap(List::stream).toList();
    if (sides.length == 1) {
      return new EinsumSubscripts(
          inputs,
          all.stream()
              .filter(l -> l < 0 || Collections.frequency(all, l) == 1)
              .distinct()
              .sorted()
              .toList());
    }
    List<Integer> output = labels(text, sides[1], widest);
    if (!all.containsAll(output)
        || Set.copyOf(output).size() < output.size()
        || (widest > 0 && !output.contains(-1))) {
      throw refusal(
          text, "the result must name labels of the operands once each, and keep their ellipsis");
    }
    return new EinsumSubscripts(inputs, output);
  }

  /** Returns a label for a message. */
  static String describe(int label) {
    return label < 0 ? ELLIPSIS : Character.toString(label);
  }

  private static List<Integer> labels(String text, String term, int ellipsisAxes) {
    if (!TERM.matcher(term).matches()) {
      throw refusal(text, "the term \"" + term + "\" may hold only letters and one ellipsis");
    }
    List<Integer> labels = new ArrayList<>(term.replace(ELLIPSIS, "").chars().boxed().toList());
    if (term.contains(ELLIPSIS)) {
      labels.addAll(term.indexOf(ELLIPSIS), IntStream.range(-ellipsisAxes, 0).boxed().toList());
    }
    return labels;
  }

  private static IllegalArgumentException refusal(String text, String reason) {
    return new IllegalArgumentException("einsum: cannot use \"%s\": %s.".formatted(text, reason));
  }
}
