package dev.balboa.internal.transform.listing;

import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.trace.Place;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A graph or a body as people see it: values have names, and small constants stand where they are
 * used. The listing and the drawing are both made from it, so their names agree.
 *
 * @param title what its context is called
 * @param steps its nodes, in order
 * @param omitted how many further nodes it has
 * @param results what a body returns, unless nodes were omitted
 */
record Outline(String title, List<Step> steps, int omitted, List<Operand> results) {
  /** What a step does. */
  enum Role {
    TERMINAL,
    CONSTANT,
    /**
     * Stands for a loop's state. These come first in its body, as their next values do in the
     * results.
     */
    STATE,
    /** Stands for a row of a loop's sequence. */
    ROW,
    CALL
  }

  /**
   * A value where it is used.
   *
   * @param text its name, or a constant's elements
   * @param step the id of the step that gives it, if there is one
   */
  record Operand(String text, @Nullable Integer step) {
    @Override
    public String toString() {
      return text;
    }
  }

  /**
   * A value where it is made.
   *
   * @param name its name
   * @param spec its type and shape, or null if it has no value or nothing reads it
   */
  record Result(String name, @Nullable Spec spec) {
    static final Result UNUSED = new Result("_", null);

    @Override
    public String toString() {
      return spec == null ? name : name + ": " + spec;
    }
  }

  /**
   * One node.
   *
   * @param id a number that no other step has, in any body
   * @param role what it does
   * @param results what it gives
   * @param text how it computes them
   * @param operands what it reads, apart from what its bodies read
   * @param after the ids of the steps that must have run first
   * @param place where it was made
   * @param bodies its branches, or its loop's step
   */
  record Step(
      int id,
      Role role,
      List<Result> results,
      String text,
      List<Operand> operands,
      List<Integer> after,
      Place place,
      List<Outline> bodies) {}
}
