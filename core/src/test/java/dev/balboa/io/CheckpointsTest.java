package dev.balboa.io;

import static dev.balboa.Balboa.arrayEqual;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.zeros;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.nn.Adam;
import dev.balboa.nn.Optimizer;
import dev.balboa.nn.OptimizerState;
import dev.balboa.testing.Expect;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointsTest {
  record Training(
      List<Tensor> layers,
      Map<String, Tensor> named,
      Variable mean,
      Rng random,
      long step,
      Optional<Double> best,
      String run,
      DType precision) {}

  record Counted(Variable total, int count) {
    Counted {
      if (count < 0) {
        throw new IllegalArgumentException("count");
      }
    }
  }

  @TempDir Path folder;

  private static Training fresh() {
    return new Training(
        List.of(zeros(2)),
        Map.of("a/b%", zeros(Shape.scalar())),
        variable(zeros(1)),
        rng(0),
        0,
        Optional.of(0.0),
        "",
        DType.FLOAT32);
  }

  @Test
  void restoresAndWritesVersion1() throws IOException {
    Path fixture = Fixtures.file("checkpoint_version1.safetensors");
    Training template = fresh();
    Training restored = Checkpoints.restore(fixture, template);
    Expect.exactly(restored.layers().getFirst(), DType.FLOAT32, Shape.of(2), 1, 2);
    assertEquals(List.of(3.0), restored.named().values().stream().map(Tensor::item).toList());
    assertSame(template.mean(), restored.mean());
    assertEquals(4, restored.mean().value().item());
    assertArrayEquals(new long[] {42, 5}, restored.random().state().value().toLongArray());
    assertEquals(
        List.of(1200L, Optional.of(0.25), "first", DType.BFLOAT16),
        List.of(restored.step(), restored.best(), restored.run(), restored.precision()));

    Path file = folder.resolve("a");
    Checkpoints.save(file, restored);
    assertEquals(Safetensors.metadata(fixture), Safetensors.metadata(file));
    assertEquals(
        new TreeMap<>(Safetensors.read(fixture)).toString(),
        new TreeMap<>(Safetensors.read(file)).toString());
  }

  /** The file holds Adam's state after one step of 0.25, and no float32 copy of the parameters. */
  @Test
  void aVersion1StateOfHalvesGoesOnTraining() throws IOException {
    Map<String, Tensor> ones = Map.of("w", Balboa.ones(DType.BFLOAT16, 2), "b", Balboa.ones(1));
    Optimizer adam = Adam.of(0.25);
    OptimizerState<Map<String, Tensor>> state =
        Checkpoints.restore(Fixtures.file("half_optimizer_version1.safetensors"), adam.init(ones));

    Expect.exactly(state.moments().get("master").get("w"), DType.FLOAT32, Shape.of(2), 0.75, 0.75);
    Expect.exactly(
        adam.update(state, ones).params().get("w"), DType.BFLOAT16, Shape.of(2), 0.5, 0.5);
  }

  @Test
  void aGeneratorGoesOnWhereItWasSavedAndOutlivesAScope() throws IOException {
    Path file = folder.resolve("a");
    Rng saved = rng(7);
    saved.random(3);
    Checkpoints.save(file, saved);
    Rng other = rng(8);
    scope(() -> assertDoesNotThrow(() -> Checkpoints.restore(file, other)));
    assertTrue(arrayEqual(saved.random(4), other.random(4)));
  }

  @Test
  void keepsEveryPrimitiveExactly() throws IOException {
    Path file = folder.resolve("a");
    Object[] saved = {
      true, (byte) -1, (short) -2, 'é', -3, Long.MIN_VALUE + 1, -0f, 0.1, new int[] {-1, 2}, null
    };
    Object[] template = {false, (byte) 0, (short) 0, ' ', 0, 0L, 1f, 1.0, new int[2], null};
    Checkpoints.save(file, saved);
    assertArrayEquals(saved, Checkpoints.restore(file, template));
  }

  @Test
  void losesNoLeafToACollidingPath() throws IOException {
    Path file = folder.resolve("a");
    Map<String, ?> saved = Map.of("a/b", 1, "a", Map.of("b", 2), "a%2Fb", 3, "__metadata__", 4);
    Map<String, ?> blank = Map.of("a/b", 0, "a", Map.of("b", 0), "a%2Fb", 0, "__metadata__", 0);
    Checkpoints.save(file, saved);
    assertEquals(saved, Checkpoints.restore(file, blank));

    Map<Object, Integer> alike = new TreeMap<>(Comparator.comparing(key -> key instanceof List));
    alike.put(List.of(1), 1);
    alike.put(Set.of(1), 2);
    assertThrows(IllegalArgumentException.class, () -> Checkpoints.save(file, alike));
  }

  @Test
  void reportsEveryDifferenceAndChangesNothing() throws IOException {
    Path file = folder.resolve("a");
    Checkpoints.save(file, Map.of("a", ones(1), "old", 1, "shape", ones(2), "type", 1L));
    Variable kept = variable(zeros(1));
    Fixtures.refused(
        file,
        () -> Checkpoints.restore(file, Map.of("a", kept, "new", "", "shape", ones(3), "type", 1)),
        "missing from the file: new",
        "extra in the file: old",
        "shape is float32 [2] in the file, and float32 [3]",
        "type is int64 [] in the file, and int32 []");

    Checkpoints.save(file, Map.of("total", ones(1), "count", -1));
    assertThrows(
        IllegalArgumentException.class, () -> Checkpoints.restore(file, new Counted(kept, 0)));

    Checkpoints.save(file, List.of(tensor(new float[] {1}), tensor(new float[] {2})));
    Fixtures.refused(file, () -> Checkpoints.restore(file, List.of(kept, kept)), "one variable");
    assertEquals(0, kept.value().item());
  }

  @Test
  void refusesALaterVersion() throws IOException {
    Path file = folder.resolve("a");
    Safetensors.write(file, Map.of("value", ones(1)), Map.of("balboa.checkpoint", "2"));
    Fixtures.refused(
        file, () -> Checkpoints.restore(file, ones(1)), "version \"2\"", "later release");
  }
}
