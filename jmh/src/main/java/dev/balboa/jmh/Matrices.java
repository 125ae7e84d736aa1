package dev.balboa.jmh;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/** Softmax and the product of square float32 matrices. */
public class Matrices extends Timed {
  @Param({"64", "1024"})
  int size;

  private Tensor a;
  private Tensor b;
  private float[] x;
  private float[] y;

  /** Draws the inputs. */
  @Setup
  public void draw() {
    a = Balboa.rng(1).standardNormal(size, size);
    b = Balboa.rng(2).standardNormal(size, size);
    x = a.toFloatArray();
    y = b.toFloatArray();
    requireSame(a.softmax(-1), softmaxLoop());
    requireSame(a.matmul(b), matmulLoop());
  }

  /** Normalises the rows of a tensor. */
  @Benchmark
  public void softmaxBalboa(Blackhole sink) {
    consume(sink, () -> a.softmax(-1));
  }

  /** Normalises the rows of an array. */
  @Benchmark
  public float[] softmaxLoop() {
    float[] result = new float[x.length];
    for (int start = 0; start < x.length; start += size) {
      float largest = Float.NEGATIVE_INFINITY;
      for (int i = start; i < start + size; i++) {
        largest = Math.max(largest, x[i]);
      }
      float sum = 0;
      for (int i = start; i < start + size; i++) {
        result[i] = (float) Math.exp(x[i] - largest);
        sum += result[i];
      }
      for (int i = start; i < start + size; i++) {
        result[i] /= sum;
      }
    }
    return result;
  }

  /** Multiplies tensors. */
  @Benchmark
  public void matmulBalboa(Blackhole sink) {
    consume(sink, () -> a.matmul(b));
  }

  /** Multiplies arrays, in the order that reads rows. */
  @Benchmark
  public float[] matmulLoop() {
    float[] result = new float[x.length];
    for (int i = 0; i < size; i++) {
      for (int k = 0; k < size; k++) {
        float factor = x[i * size + k];
        for (int j = 0; j < size; j++) {
          result[i * size + j] += factor * y[k * size + j];
        }
      }
    }
    return result;
  }
}
