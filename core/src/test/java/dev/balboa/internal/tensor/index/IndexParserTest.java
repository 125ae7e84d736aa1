package dev.balboa.internal.tensor.index;

import static dev.balboa.Index.all;
import static dev.balboa.Index.at;
import static dev.balboa.Index.ellipsis;
import static dev.balboa.Index.newAxis;
import static dev.balboa.Index.slice;
import static dev.balboa.Index.sliceFrom;
import static dev.balboa.Index.sliceTo;
import static dev.balboa.internal.tensor.index.IndexParser.parse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.WithNull;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IndexParserTest {
  @Test
  void readsEveryKind() {
    assertThat(parse("1:, ::-1")).containsExactly(sliceFrom(1), all().step(-1));
    assertThat(parse(":,::,:-2,1:5:2,1:5:"))
        .containsExactly(all(), all(), sliceTo(-2), slice(1, 5, 2), slice(1, 5));
    assertThat(parse("..., None, newaxis, np.newaxis"))
        .containsExactly(ellipsis(), newAxis(), newAxis(), newAxis());
    assertThat(parse("None:3:None, 2:None")).containsExactly(sliceTo(3), sliceFrom(2));
    assertThat(parse("-9223372036854775808, 9223372036854775807"))
        .containsExactly(at(Long.MIN_VALUE), at(Long.MAX_VALUE));
  }

  @Test
  void allowsSpacesSignsAndATrailingComma() {
    assertThat(parse(" +1 ,\t- 2 : 3 : +4 , ")).containsExactly(at(1), slice(-2, 3, 4));
    assertThat(parse("")).isEmpty();
    assertThat(parse("  ")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ,                      | an integer, a slice, '...' or 'None' at column 1
          1, ,2                  | an integer, a slice, '...' or 'None' at column 4
          ..                     | an integer, a slice, '...' or 'None' at column 1
          [1                     | a comma or ] at the end
          [1:2]                  | a comma or ] at column 3
          1:n                    | an integer or 'None' at column 3
          1 2                    | a comma at column 3
          1.5                    | a comma at column 2
          1:2:3:4                | a comma at column 6
          ...:                   | a comma at column 4
          Nones                  | a comma at column 5
          --1                    | a digit at column 2
          1:-                    | a digit at the end
          :: -0                  | a step other than 0 at column 4
          9223372036854775808    | an integer that fits a long at column 1
          :-9223372036854775809  | an integer that fits a long at column 2
          """)
  void saysWhatItExpectedAndWhere(String text, String expected) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parse(text))
        .withMessageContaining('"' + text + '"')
        .withMessageContaining("expected " + expected);
  }

  @Property(seed = "1", tries = 300)
  void readsBackWhatARangePrints(
      @ForAll @WithNull @Nullable Long start,
      @ForAll @WithNull @Nullable Long stop,
      @ForAll long step) {
    Assume.that(step != 0);
    Range range = new Range(start, stop, step);
    assertThat(parse(range.toString())).containsExactly(range);
  }

  @Test
  void listsNestAsDeepAsTheHighestRank() {
    assertThat(IndexParser.parse("[".repeat(64) + "0" + "]".repeat(64))).hasSize(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> IndexParser.parse("[".repeat(100_000)))
        .withMessageContaining("nested at most 64 deep at column 65");
  }
}
