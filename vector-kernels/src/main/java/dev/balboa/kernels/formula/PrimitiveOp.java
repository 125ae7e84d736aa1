package dev.balboa.kernels.formula;

/** The operations that the code generators know. Everything else is composed of them. */
public enum PrimitiveOp {
  /** An element of the operand whose number is the node's detail, as stored. */
  INPUT,
  /** The node's detail. */
  CONSTANT,
  /** The sum. */
  ADD,
  /** The difference. */
  SUB,
  /** The product. */
  MUL,
  /** The quotient of floats. */
  DIV,
  /** The negation. */
  NEG,
  /** The magnitude of a float. */
  ABS,
  /** The square root. */
  SQRT,
  /** A product and a sum, rounded once. */
  FMA,
  /** The smaller of two signed numbers, or NaN. */
  MIN,
  /** The larger of two signed numbers, or NaN. */
  MAX,
  /** And, of bits or masks. */
  AND,
  /** Or, of bits or masks. */
  OR,
  /** Exclusive or, of bits or masks. */
  XOR,
  /** The opposite mask. */
  NOT,
  /** A shift to the left. */
  LSHL,
  /** A shift to the right that keeps the sign. */
  ASHR,
  /** A shift to the right that brings in zeros. */
  LSHR,
  /** Signed less than. */
  LT,
  /** Signed less than or equal. */
  LE,
  /** Equal. */
  EQ,
  /** Not equal. */
  NE,
  /** The second argument where the first holds, else the third. */
  SELECT,
  /** Java's cast. */
  CONVERT,
  /** The same bits in another lane type. */
  REINTERPRET,
  /** A call of the node's detail, a {@link Call}. It has no vector form. */
  CALL,
  /**
   * The second argument, unless the first holds: then a call of the node's detail on the others. A
   * vector loop leaves such positions to its scalar twin.
   */
  RARELY
}
