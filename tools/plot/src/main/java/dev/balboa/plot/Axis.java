package dev.balboa.plot;

import org.jspecify.annotations.Nullable;

/**
 * What the user has set for one axis.
 *
 * @param limits the values at its left and right, or bottom and top, if those are fixed
 */
record Axis(Scale scale, @Nullable Edges limits) {
  static final Axis DEFAULT = new Axis(Scale.LINEAR, null);

  /** Returns this axis, with another's settings where it has none. */
  Axis or(Axis other) {
    return new Axis(
        scale == Scale.LINEAR ? other.scale : scale, limits == null ? other.limits : limits);
  }

  /** Returns the coordinates of the limits, if there are any. */
  @Nullable Edges fixedEdges() {
    return limits == null
        ? null
        : new Edges(scale.coordinate(limits.start()), scale.coordinate(limits.end()));
  }

  /** Returns this axis, or throws if its scale cannot show its limits. */
  Axis checked(String op) {
    Edges edges = fixedEdges();
    if (limits != null && edges != null && !edges.areApart()) {
      throw new IllegalArgumentException(
          "%s: the limits %s and %s must be finite and differ%s."
              .formatted(
                  op,
                  limits.start(),
                  limits.end(),
                  scale == Scale.LOGARITHMIC ? ", and be above 0 on a logarithmic axis" : ""));
    }
    return this;
  }
}
