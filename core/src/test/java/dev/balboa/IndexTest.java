package dev.balboa;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Index.all;
import static dev.balboa.Index.at;
import static dev.balboa.Index.ellipsis;
import static dev.balboa.Index.newAxis;
import static dev.balboa.Index.slice;
import static dev.balboa.Index.sliceFrom;
import static dev.balboa.Index.sliceTo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class IndexTest {
  @Test
  void printsNumpysSpelling() {
    assertThat(List.of(all(), at(-1), newAxis(), ellipsis())).hasToString("[:, -1, None, ...]");
    assertThat(List.of(slice(1, 5), slice(5, 1, -2), sliceFrom(1), sliceTo(-1)))
        .hasToString("[1:5, 5:1:-2, 1:, :-1]");
    assertThat(List.of(all().step(-1), sliceFrom(1).step(2), slice(0, 9, 2).step(3)))
        .hasToString("[::-1, 1::2, 0:9:3]");
  }

  @Test
  void refusesAStepOfZero() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> slice(1, 5, 0))
        .withMessageContaining("1:5:0");
    assertThatIllegalArgumentException().isThrownBy(() -> all().step(0));
  }

  @Test
  void anElementIsTrueUnlessItIsZero() {
    Tensor x = tensor(new double[] {0, -0.0, Double.MIN_VALUE, Double.NaN});
    assertThat(List.of(x.getBoolean(0), x.getBoolean(1), x.getBoolean(2), x.getBoolean(-1)))
        .containsExactly(false, false, true, true);
    assertThat(x.isNan().any().getBoolean()).isTrue();
    assertThatThrownBy(x::getBoolean).isInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void plainNumbersPickAlongTheFirstAxes() {
    Tensor x = Balboa.arange(6).reshape(2, 3);
    assertThat(x.get(-1).toLongArray()).containsExactly(3, 4, 5);
    assertThat(x.get(0, -2).item()).isEqualTo(1);
    assertThat(x.at(1, 0).set(9).toLongArray()).containsExactly(0, 1, 2, 9, 4, 5);
    assertThatThrownBy(() -> x.get(2)).isInstanceOf(IndexOutOfBoundsException.class);
  }
}
