package dev.balboa.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Holds the public API to the listing in api.txt. */
class ApiTest {
  private static final Path PROMISED = Path.of("../api.txt");
  private static final Path PRESENT = Path.of("target/api.txt");

  @Test
  void nothingListedIsRemovedOrChanged() throws Exception {
    assertThat(missingFrom(Listing.lines(), Files.readAllLines(PROMISED)))
        .as("Released programs rely on these. Put them back, and add the new form beside them")
        .isEmpty();
  }

  @Test
  void everythingPublicIsListed() throws Exception {
    List<String> present = Listing.lines();
    Files.createDirectories(PRESENT.getParent());
    Files.write(PRESENT, present);
    assertThat(missingFrom(Files.readAllLines(PROMISED), present))
        .as("These would be permanent. Hide them, or copy examples/%s to api.txt", PRESENT)
        .isEmpty();
  }

  @Test
  void noInternalTypeShows() throws Exception {
    assertThat(Listing.lines())
        .noneMatch(line -> line.matches(".*\\b(internal|kernels|ffi|com|org|de)\\..*"));
  }

  /** jshell imports all of java.base, and a program may import all of Balboa's packages. */
  @Test
  void noTypeNameIsAmbiguous() throws Exception {
    Module base = Object.class.getModule();
    List<String> names =
        Listing.types().stream()
            .filter(type -> !type.isMemberClass())
            .map(Class::getSimpleName)
            .toList();
    assertThat(names).doesNotHaveDuplicates().contains("Tensor", "GraphFiles", "Plots");
    for (String exported : base.getPackages().stream().filter(base::isExported).toList()) {
      assertThat(names).allMatch(name -> Class.forName(base, exported + "." + name) == null);
    }
  }

  interface Sample extends Supplier<String> {
    long count(int... axes) throws Exception;

    static <T extends Number> T first(List<T> values) {
      return values.getFirst();
    }
  }

  @Test
  void theListingShowsAllThatACallerOrAnImplementerDependsOn() {
    assertThat(Listing.describe(Sample.class))
        .map(line -> line.replace("api.ApiTest$", ""))
        .containsExactly(
            "Sample: static interface Sample",
            "Sample: is a function.Supplier<String>",
            "Sample: is implemented by writing count, get",
            "Sample: long count(int...) throws Exception",
            "Sample: static <T extends Number> T first(List<T>)");
  }

  private static List<String> missingFrom(List<String> lines, List<String> wanted) {
    Set<String> all = new HashSet<>(lines);
    return wanted.stream().filter(line -> !all.contains(line)).toList();
  }
}
