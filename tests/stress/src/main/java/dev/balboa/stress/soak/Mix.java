package dev.balboa.stress.soak;

import static dev.balboa.Balboa.scope;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** Every kind of job. One mix serves all threads. */
final class Mix {
  private final RecordedJobs recorded = new RecordedJobs();
  private final LifetimeJobs lifetimes = new LifetimeJobs();
  private final List<Consumer<RandomGenerator>> jobs =
      List.of(
          EagerJobs::elementwise,
          EagerJobs::reduce,
          EagerJobs::sortAndPick,
          EagerJobs::matmul,
          EagerJobs::convolve,
          EagerJobs::gradient,
          EagerJobs::gradientOfEachRow,
          recorded::sharedModel,
          recorded::sharedGradient,
          recorded::newGraph,
          RecordedJobs::newFormula,
          lifetimes::lend,
          lifetimes::keep,
          lifetimes::count,
          LifetimeJobs::onNewThread);

  /** Runs and checks the job that a seed picks, half of the time in a scope. */
  void run(long seed) {
    RandomGenerator random = new SplittableRandom(seed);
    Consumer<RandomGenerator> job = jobs.get(random.nextInt(jobs.size()));
    if (random.nextBoolean()) {
      scope(() -> job.accept(random));
    } else {
      job.accept(random);
    }
  }
}
