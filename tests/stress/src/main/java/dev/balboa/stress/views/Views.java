package dev.balboa.stress.views;

import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.stress.views.Calls.COLUMNS;
import static dev.balboa.stress.views.Calls.ROWS;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Command;

/** Checks that each of the {@link Calls} gives for a view what it gives for a dense copy. */
@Command(name = "views", description = "Give large strided views to every kind of Java kernel.")
public final class Views implements Callable<Integer> {
  private static final List<DType> TYPES =
      List.of(DType.FLOAT64, DType.FLOAT32, DType.BFLOAT16, DType.INT8, DType.UINT16, DType.INT64);

  private int passed;
  private int failed;

  /** Creates the command. */
  public Views() {}

  @Override
  public Integer call() {
    // Otherwise the scalar twins would take most of these calls.
    System.setProperty("balboa.warmup", "off");
    System.setProperty("balboa.checked", "true");
    for (DType type : TYPES) {
      layouts(type).forEach((layout, view) -> checkAll(layout, view));
    }
    System.out.printf("%d checks passed and %d failed.%n", passed, failed);
    return failed == 0 ? 0 : 1;
  }

  /** The elements are small whole numbers, whose sums are the same in any order. */
  private static Map<String, Tensor> layouts(DType type) {
    Tensor base = rng(3).integers(0, 8, Shape.of(2 * ROWS, 2 * ROWS)).cast(type);
    Tensor block = base.get(":%d, :%d".formatted(ROWS, COLUMNS));
    Tensor turned = base.get("5:%d, 1:%d".formatted(5 + COLUMNS, 1 + ROWS)).transpose();
    return Map.of(
        "transposed", turned,
        "transposed and reversed", turned.flip(1),
        "stepped", base.get("::2, 1:%d:3".formatted(1 + 3 * COLUMNS)),
        "reversed", block.flip(),
        "broadcast row", block.get("0").broadcastTo(ROWS, COLUMNS),
        "broadcast column", block.get(":, :1").broadcastTo(ROWS, COLUMNS));
  }

  private void checkAll(String layout, Tensor view) {
    // Read one by one, so that no kernel under test has a part in it.
    Tensor copy = tensor(view.longs()).cast(view.dtype()).reshape(view.shape());
    for (Map.Entry<String, UnaryOperator<Tensor>> entry : Calls.of(view.dtype()).entrySet()) {
      UnaryOperator<Tensor> call = entry.getValue();
      if (scope(() -> agree(call.apply(copy), call.apply(view)))) {
        passed++;
      } else {
        failed++;
        System.out.printf("%s differs for a %s %s.%n", entry.getKey(), layout, view.dtype());
      }
    }
  }

  private static boolean agree(Tensor expected, Tensor actual) {
    double[] wanted = expected.toDoubleArray();
    double[] found = actual.toDoubleArray();
    double largest = Arrays.stream(wanted).map(Math::abs).max().orElse(0);
    double allowed = expected.dtype().isFloating() ? largest * tolerance(expected.dtype()) : 0;
    boolean agrees = expected.shape().equals(actual.shape());
    for (int i = 0; agrees && i < wanted.length; i++) {
      agrees = Math.abs(wanted[i] - found[i]) <= allowed;
    }
    return agrees;
  }

  private static double tolerance(DType type) {
    return type == DType.FLOAT64 ? 1e-11 : type == DType.FLOAT32 ? 1e-5 : 1e-2;
  }
}
