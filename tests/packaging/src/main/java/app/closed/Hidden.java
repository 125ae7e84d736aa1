package app.closed;

import dev.balboa.Tensor;

/** A record in a package that its module does not open. */
public record Hidden(Tensor w) {}
