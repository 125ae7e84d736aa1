package dev.balboa;

import java.io.Serial;

/** Says that a solver did not reach an answer, and how far it got. */
public final class ConvergenceException extends ArithmeticException {
  @Serial private static final long serialVersionUID = 1;

  /** Takes the message. */
  public ConvergenceException(String message) {
    super(message);
  }
}
