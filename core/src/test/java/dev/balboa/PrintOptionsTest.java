package dev.balboa;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.printOptions;
import static dev.balboa.Balboa.setPrintOptions;
import static dev.balboa.Balboa.tensor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class PrintOptionsTest {
  @AfterEach
  void restore() {
    setPrintOptions(PrintOptions.defaults());
  }

  @Test
  void changeHowTensorsPrint() {
    setPrintOptions(printOptions().precision(3).threshold(5).edgeItems(2));
    assertThat(tensor(Math.PI, Math.E).toString()).endsWith("\n[3.142 2.718]");
    assertThat(arange(10).toString()).endsWith("\n[0 1 ... 8 9]");

    setPrintOptions(PrintOptions.defaults().lineWidth(9));
    assertThat(arange(6).toString()).endsWith("\n[0 1 2 3\n 4 5]");
  }

  @Test
  void refuseValuesOutOfRange() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> printOptions().precision(-1))
        .withMessage("precision must be at least 0, but is -1.");
  }
}
