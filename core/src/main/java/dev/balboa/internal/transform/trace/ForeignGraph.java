package dev.balboa.internal.transform.trace;

import dev.balboa.graph.Graph;

/** A graph that was read from a file. The package of each file format implements it. */
public non-sealed interface ForeignGraph extends Graph {}
