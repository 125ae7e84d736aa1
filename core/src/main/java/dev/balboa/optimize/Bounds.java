package dev.balboa.optimize;

/**
 * The least and the greatest values of some parameters. Each is a tree like theirs, whose tensors
 * broadcast. An infinity stands for no bound.
 *
 * @param <P> the parameters' tree
 * @param lower the least values
 * @param upper the greatest values
 */
public record Bounds<P>(P lower, P upper) {}
