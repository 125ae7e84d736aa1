package dev.balboa.jmh;

import static dev.balboa.jmh.Table.figure;

import org.openjdk.jmh.runner.RunnerException;

/** What all cores of this machine reach together, at best: bytes and float32 FLOPs a second. */
record CpuLimits(double reading, double updating, double flops) {
  static CpuLimits measure(BenchTiming timing) throws RunnerException {
    BenchTiming forked = new BenchTiming(1, timing.warmupSeconds(), timing.measuredSeconds());
    return new CpuLimits(
        callsPerSecond(forked, "read") * Machine.CHUNK_BYTES,
        callsPerSecond(forked, "update") * 2 * Machine.CHUNK_BYTES,
        callsPerSecond(forked, "multiplyAdd") * Machine.FLOPS);
  }

  private static double callsPerSecond(BenchTiming timing, String benchmark)
      throws RunnerException {
    return BenchTiming.score(timing.options(Machine.class, benchmark), 100);
  }

  double leastMicroseconds(Cost cost) {
    double bandwidth = Math.max(reading, updating);
    return 1e6 * cost.demand() / (cost.bound() == Cost.Bound.MEMORY ? bandwidth : flops);
  }

  String describe() {
    return """
    Peak: %s GFLOPS in float32, and half of that in float64.
    Bandwidth: the higher of %s GB/s for reading and %s GB/s for updating in place.
    A workload that fits in a cache can pass 100 percent of it.
    """
        .formatted(figure(flops / 1e9), figure(reading / 1e9), figure(updating / 1e9));
  }
}
