package dev.balboa.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Keeps api.txt in step with the public API, so that a review sees every change to it. */
class ApiTest {
  private static final Path LISTED = Path.of("../../api.txt");
  private static final Path PRESENT = Path.of("target/api.txt");

  @Test
  void theListingIsUpToDate() throws Exception {
    List<String> present = Listing.lines();
    Files.createDirectories(PRESENT.getParent());
    Files.write(PRESENT, present);
    List<String> listed = Files.readAllLines(LISTED);
    assertThat(missingFrom(present, listed))
        .as(
            "If the manual showed these, give the upgrade step in CHANGELOG.md. Then copy tests/manual/%s to api.txt",
            PRESENT)
        .isEmpty();
    assertThat(missingFrom(listed, present))
        .as("Hide these, or copy tests/manual/%s to api.txt", PRESENT)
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
