package dev.balboa.internal.tensor;

/**
 * An op that can write its results wherever it is told, which spares a compiled loop an allocation
 * and a copy for each call.
 */
public interface Placing extends Op {
  /**
   * Does the work of {@link #runAll}. The inputs' shapes have been accepted, but not their values.
   *
   * @param results dense tensors, apart from the inputs
   */
  void runInto(Dense[] results, Dense[] inputs);

  @Override
  default Dense[] runAll(Dense[] inputs, Spec[] specs) {
    Dense[] results = new Dense[specs.length];
    for (int i = 0; i < results.length; i++) {
      results[i] = Dense.allocate(specs[i]);
    }
    runInto(results, inputs);
    return results;
  }

  /** Such an op with one result. */
  interface Simple extends Placing, SimpleOp {
    /** See {@link Placing#runInto}. */
    void runInto(Dense result, Dense[] inputs);

    @Override
    default void runInto(Dense[] results, Dense[] inputs) {
      runInto(results[0], inputs);
    }

    @Override
    default Dense run(Dense[] inputs, Spec spec) {
      Dense result = Dense.allocate(spec);
      runInto(result, inputs);
      return result;
    }

    @Override
    default Dense[] runAll(Dense[] inputs, Spec[] specs) {
      return SimpleOp.super.runAll(inputs, specs);
    }
  }
}
