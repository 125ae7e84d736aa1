package dev.balboa.internal.serial;

import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.COMPLEX128;
import static dev.balboa.DType.COMPLEX64;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT16;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.INT8;
import static dev.balboa.DType.UINT16;
import static dev.balboa.DType.UINT32;
import static dev.balboa.DType.UINT64;
import static dev.balboa.DType.UINT8;

import dev.balboa.DType;
import java.io.InvalidObjectException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the writer and the reader agree on. */
public final class Format {
  /** The verb in messages. */
  public static final String OP = "serialise";

  static final int VERSION = 1;

  /** A type's code is its position here, so a new one goes at the end. */
  static final List<DType> TYPES =
      List.of(
          BOOL,
          INT8,
          INT16,
          INT32,
          INT64,
          UINT8,
          UINT16,
          UINT32,
          UINT64,
          FLOAT16,
          BFLOAT16,
          FLOAT32,
          FLOAT64,
          COMPLEX64,
          COMPLEX128);

  private Format() {}

  static InvalidObjectException damaged(String subject, String problem, @Nullable Exception cause) {
    return new InvalidObjectException(
        "the serialised %s is damaged: %s.".formatted(subject, problem), cause);
  }
}
