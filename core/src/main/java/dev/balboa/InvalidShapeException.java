package dev.balboa;

/** Thrown when a shape is malformed, or does not suit the operation that it was given to. */
public final class InvalidShapeException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message should name the operation and the shapes at fault. */
  public InvalidShapeException(String message) {
    super(message);
  }
}
