package dev.balboa.jmh;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/** Add, exp and sum of float32 vectors. */
public class Elementwise extends Timed {
  @Param({"16", "65536", "4194304"})
  int size;

  private Tensor a;
  private Tensor b;
  private float[] x;
  private float[] y;

  /** Draws the inputs. */
  @Setup
  public void draw() {
    a = Balboa.rng(1).standardNormal(size);
    b = Balboa.rng(2).standardNormal(size);
    x = a.toFloatArray();
    y = b.toFloatArray();
    requireSame(a.add(b), addLoop());
    requireSame(a.exp(), expLoop());
    requireSame(a.sum(), new float[] {sumLoop()});
  }

  /** Adds tensors. */
  @Benchmark
  public void addBalboa(Blackhole sink) {
    consume(sink, () -> a.add(b));
  }

  /** Adds arrays. */
  @Benchmark
  public float[] addLoop() {
    float[] result = new float[size];
    for (int i = 0; i < size; i++) {
      result[i] = x[i] + y[i];
    }
    return result;
  }

  /** Takes the exponential of a tensor. */
  @Benchmark
  public void expBalboa(Blackhole sink) {
    consume(sink, a::exp);
  }

  /** Takes the exponential of an array. */
  @Benchmark
  public float[] expLoop() {
    float[] result = new float[size];
    for (int i = 0; i < size; i++) {
      result[i] = (float) Math.exp(x[i]);
    }
    return result;
  }

  /** Sums a tensor. */
  @Benchmark
  public void sumBalboa(Blackhole sink) {
    consume(sink, a::sum);
  }

  /** Sums an array. */
  @Benchmark
  public float sumLoop() {
    double sum = 0;
    for (float value : x) {
      sum += value;
    }
    return (float) sum;
  }
}
