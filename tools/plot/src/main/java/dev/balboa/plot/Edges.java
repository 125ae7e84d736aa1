package dev.balboa.plot;

/**
 * The coordinates at the left and right, or the bottom and top, of an area. They may run downwards.
 */
record Edges(double start, double end) {
  static Edges of(Span span) {
    return new Edges(span.low(), span.high());
  }

  /** Returns whether they can be the ends of an axis. */
  boolean areApart() {
    return Span.canShow(start) && Span.canShow(end) && span().isLongEnough();
  }

  Span span() {
    return new Span(Math.min(start, end), Math.max(start, end));
  }

  boolean isInverted() {
    return start > end;
  }

  Edges reversed() {
    return new Edges(end, start);
  }

  /** Returns where a coordinate lies: 0 at the start and 1 at the end. */
  double fraction(double coordinate) {
    return (coordinate - start) / (end - start);
  }

  /** The inverse of {@link #fraction}. */
  double at(double fraction) {
    return start + fraction * (end - start);
  }
}
