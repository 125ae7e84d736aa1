package dev.balboa.internal.cpu.image;

import dev.balboa.DType;
import java.util.Arrays;
import java.util.PriorityQueue;

/**
 * Picks boxes by falling score. Each pick drops the boxes that overlap it too much or, in the soft
 * form of Bodla, Singh, Chellappa and Davis (2017), lowers their scores.
 */
public final class NonMaxSuppressionKernel {
  /**
   * What a box must pass.
   *
   * @param overlap the largest intersection over union with a pick, in the hard form
   * @param leastScore what its score must stay above
   * @param sigma 0 for the hard form, or else the width of the Gaussian that lowers scores
   */
  public record Rule(float overlap, float leastScore, float sigma) {}

  private final float[] boxes;
  private final float[] scores;
  private final DType type;
  private final Rule rule;
  private final int[] picks;
  private int pickCount;

  /** Takes arrays that it changes: corners are put in order, and scores are lowered. */
  public NonMaxSuppressionKernel(float[] boxes, float[] scores, DType type, Rule rule) {
    this.boxes = boxes;
    this.scores = scores;
    this.type = type;
    this.rule = rule;
    this.picks = new int[scores.length];
    for (int at = 0; at < boxes.length; at += 4) {
      order(at, at + 2);
      order(at + 1, at + 3);
    }
  }

  private void order(int low, int high) {
    float least = Math.min(boxes[low], boxes[high]);
    boxes[high] = Math.max(boxes[low], boxes[high]);
    boxes[low] = least;
  }

  /** Returns the numbers of at most so many boxes, best first. Of equals, the earlier is better. */
  public int[] select(long limit) {
    PriorityQueue<Integer> queue =
        new PriorityQueue<>((a, b) ->
            scores[a] == scores[b] ? Integer.compare(a, b) : Float.compare(scores[b], scores[a]));
    for (int box = 0; box < scores.length; box++) {
      if (scores[box] > rule.leastScore()) {
        queue.add(box);
      }
    }
    // A score is lowered only when its box comes up, by the picks that it has not yet met.
    int[] picksMet = new int[scores.length];
    while (pickCount < limit && !queue.isEmpty()) {
      int box = queue.remove();
      if (rule.sigma() > 0 && soften(box, picksMet[box])) {
        picksMet[box] = pickCount;
        if (scores[box] > rule.leastScore()) {
          queue.add(box);
        }
      } else if (rule.sigma() > 0 || !isCovered(box)) {
        picks[pickCount++] = box;
      }
    }
    return Arrays.copyOf(picks, pickCount);
  }

  private boolean isCovered(int box) {
    // Boxes that overlap tend to have like scores, so the latest picks come first.
    for (int i = pickCount - 1; i >= 0; i--) {
      if (rounded(overlap(box, picks[i])) > rule.overlap()) {
        return true;
      }
    }
    return false;
  }

  /** Lowers a box's score for the picks from some number on, and returns whether it changed. */
  private boolean soften(int box, int firstPick) {
    float before = scores[box];
    float rate = rounded(-0.5f / rule.sigma());
    for (int i = pickCount - 1; i >= firstPick && scores[box] > rule.leastScore(); i--) {
      float overlap = rounded(overlap(box, picks[i]));
      float exponent = rounded(rounded(rate * overlap) * overlap);
      scores[box] = rounded(scores[box] * rounded((float) Math.exp(exponent)));
    }
    return scores[box] != before;
  }

  /** With float16 scores, TensorFlow rounds at each step, and that decides their order. */
  private float rounded(float value) {
    return type == DType.FLOAT16 ? Float.float16ToFloat(Float.floatToFloat16(value)) : value;
  }

  /** Returns the intersection over the union. */
  private float overlap(int first, int second) {
    int a = 4 * first;
    int b = 4 * second;
    float height = Math.min(boxes[a + 2], boxes[b + 2]) - Math.max(boxes[a], boxes[b]);
    if (height <= 0) {
      return 0;
    }
    float width = Math.min(boxes[a + 3], boxes[b + 3]) - Math.max(boxes[a + 1], boxes[b + 1]);
    float shared = height * width;
    return shared > 0 ? shared / (area(a) + area(b) - shared) : 0;
  }

  private float area(int at) {
    return (boxes[at + 2] - boxes[at]) * (boxes[at + 3] - boxes[at + 1]);
  }
}
