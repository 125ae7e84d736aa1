/** Minima, curve fits and roots. Start at {@link dev.balboa.optimize.Optimize}. */
package dev.balboa.optimize;
