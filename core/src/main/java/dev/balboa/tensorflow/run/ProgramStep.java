package dev.balboa.tensorflow.run;

/**
 * A part of a program. Values lie in numbered slots, and an empty slot is a dead token. A control
 * edge has a slot too.
 */
abstract sealed class ProgramStep permits NodeStep, FrameStep {
  /** Stands for the slot of an output that nothing reads. */
  static final int UNUSED = -1;

  final int[] reads;
  final int[] writes;

  /** The slots that no later step reads. */
  int[] frees = {};

  ProgramStep(int[] reads, int[] writes) {
    this.reads = reads;
    this.writes = writes;
  }
}
