package dev.balboa.tensorflow.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.internal.ops.elementwise.Binary;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.ops.elementwise.Unary;
import dev.balboa.internal.ops.indexing.TakeAlongAxis;
import dev.balboa.internal.ops.matmul.AttentionGradient;
import dev.balboa.internal.ops.matmul.ByteProduct;
import dev.balboa.internal.ops.reduction.RunningExtreme;
import dev.balboa.internal.tensor.Op;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExportTableTest {
  @Test
  void everyOpHasATensorFlowForm() throws Exception {
    List<Object> ops = new ArrayList<>();
    for (Class<?> type : internalClasses()) {
      if (Op.class.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers())) {
        ops.add(type);
      }
      for (Field field : type.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers())
            && (field.getType() == Unary.class || field.getType() == Binary.class)) {
          field.setAccessible(true);
          ops.add(field.get(null));
        }
      }
    }
    // The first two go by their constants. The others join a trace as their calls.
    ops.removeAll(
        List.of(
            Unary.class,
            Binary.class,
            AttentionGradient.class,
            ByteProduct.class,
            RunningExtreme.class,
            TakeAlongAxis.class,
            Class.forName("dev.balboa.internal.jit.Program"),
            Class.forName(Fused.class.getName() + "$Whole")));
    assertThat(ops).hasSizeGreaterThan(100).hasSameElementsAs(ExportTable.keys());
  }

  private static List<Class<?>> internalClasses()
      throws IOException, URISyntaxException, ClassNotFoundException {
    Path root = Path.of(Op.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    List<Class<?>> classes = new ArrayList<>();
    try (Stream<Path> files = Files.walk(root.resolve("dev/balboa/internal"))) {
      for (Path file :
          files.filter(path -> path.toString().matches(".*[A-Z][\\w$]*\\.class")).toList()) {
        String name =
            root.relativize(file).toString().replace(".class", "").replaceAll("\\W(?<!\\$)", ".");
        classes.add(Class.forName(name, false, Op.class.getClassLoader()));
      }
    }
    return classes;
  }
}
