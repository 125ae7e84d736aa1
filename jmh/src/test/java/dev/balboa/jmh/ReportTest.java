package dev.balboa.jmh;

import static dev.balboa.jmh.Contender.JIT;
import static dev.balboa.jmh.Contender.NUMPY;
import static dev.balboa.jmh.Contender.TORCH;
import static dev.balboa.jmh.Workload.ADD16;
import static dev.balboa.jmh.Workload.CONV;
import static dev.balboa.jmh.Workload.MATMUL1024_F64;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReportTest {
  private static final List<Workload> WORKLOADS = List.of(ADD16, CONV, MATMUL1024_F64);

  private static Report report() {
    Times times = new Times();
    times.add(JIT, ADD16, 1);
    times.add(JIT, ADD16, 3);
    times.add(TORCH, ADD16, 27);
    times.add(NUMPY, ADD16, 4);
    times.add(JIT, CONV, 100);
    times.add(TORCH, CONV, 50);
    times.add(JIT, MATMUL1024_F64, 8192);
    times.add(TORCH, MATMUL1024_F64, 16384);
    times.add(NUMPY, MATMUL1024_F64, 8192);
    return new Report(
        new Comparison(List.of(JIT, TORCH, NUMPY), WORKLOADS, Scale.BASE, BenchTiming.QUICK, ""),
        times);
  }

  @Test
  void summarisesTheBestRoundOfWhatBothSidesRan() {
    assertThat(report().summary("", WORKLOADS).replaceAll(" +", " "))
        .contains("| jit against torch | 3 | 3.00 | 2 | 0.5 | conv |")
        .contains("| jit against numpy | 2 | 2 | 2.5 | 1 | matmul1024_f64 |")
        .contains("| jit against the best | 3 | 1.26 | 1 | 0.5 | conv |");
  }

  @Test
  void sharesCountEachByteOnceAndFloat64AtHalfThePeak() {
    // 192 bytes in 1 microsecond, and 2^31 FLOPs in 2^13.
    assertThat(report().shares(new CpuLimits(384e6, 768e6, 0x1p20 * 1e6)).replaceAll(" +", " "))
        .contains("| add16 | bandwidth | 25 |")
        .contains("| matmul1024_f64 | peak FLOPS | 50 |");
  }

  @ParameterizedTest
  @EnumSource
  void scalesChangeTheWorkAboutTenfold(Workload workload) {
    double base = Cost.of(workload, Scale.BASE).units();
    assertThat(Cost.of(workload, Scale.LARGER).units() / base).isBetween(9.5, 10.5);
    assertThat(base / Cost.of(workload, Scale.SMALLER).units()).isBetween(8.0, 11.0);
    assertThat(Cost.of(workload, Scale.ODD).units() / base).isStrictlyBetween(1.0, 1.3);
  }
}
