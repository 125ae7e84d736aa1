package dev.balboa;

import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.variable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.balboa.io.Checkpoints;
import dev.balboa.io.Csv;
import dev.balboa.io.Npy;
import dev.balboa.io.Npz;
import dev.balboa.io.Safetensors;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways out of a tensor, other than ops, once its scope has ended. */
@ParameterizedClass
@ValueSource(ints = {2, 50_000})
class ReleasedTensorTest {
  @Parameter int size;

  @Test
  void everyWayToItsValuesThrows(@TempDir Path folder) {
    List<Tensor> leaked = new ArrayList<>();
    inScope(x -> leaked.addAll(List.of(x, x.get("0, 0"), x.transpose())));
    Tensor x = leaked.get(0);
    Path file = folder.resolve("file");
    List<ThrowingCallable> ways =
        List.of(
            leaked.get(1)::item,
            leaked.get(1)::getBoolean,
            leaked.get(2)::toFloatArray,
            () -> x.getDouble(0, 0),
            () -> x.getLong(0, 0),
            x::toBooleanArray,
            x::toByteArray,
            x::toShortArray,
            x::toIntArray,
            x::toLongArray,
            x::toDoubleArray,
            () -> x.toArray(float[][].class),
            x::doubles,
            x::longs,
            () -> x.copyTo(ByteBuffer.allocate(size * Float.BYTES)),
            () -> x.copyTo(MemorySegment.ofArray(new float[size])),
            () -> x.arrayEqual(x),
            () -> x.allClose(x),
            () -> variable(x),
            () -> variable(ones(1, size)).assign(x),
            () -> Npy.write(file, x),
            () -> Npz.write(file, Map.of("x", x)),
            () -> Safetensors.write(file, Map.of("x", x)),
            () -> Csv.write(file, x),
            () -> Checkpoints.save(file, List.of(x)),
            () -> new ObjectOutputStream(OutputStream.nullOutputStream()).writeObject(x));
    for (ThrowingCallable way : ways) {
      assertThatIllegalStateException().as("way %s", ways.indexOf(way)).isThrownBy(way);
    }
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aStreamThatWasBegunInTheScopeNeverReadsRecycledMemory() {
    List<PrimitiveIterator.OfDouble> begun = new ArrayList<>();
    inScope(x -> {
      begun.add(x.doubles().iterator());
      assertThat(begun.getFirst().nextDouble()).isEqualTo(1);
    });
    DoubleStream.Builder rest = DoubleStream.builder();
    Throwable thrown = catchThrowable(() -> begun.getFirst().forEachRemaining(rest));
    assertThat(rest.build().allMatch(value -> value == 1)).isTrue();
    assertThat(thrown == null || thrown instanceof IllegalStateException).as("%s", thrown).isTrue();
  }

  private void inScope(Consumer<Tensor> use) {
    scope(() -> use.accept(ones(1, size).copy()));
  }
}
