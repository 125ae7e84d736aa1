/** The kinds of tensor, and the one point through which every op passes. */
package dev.balboa.internal.tensor;
