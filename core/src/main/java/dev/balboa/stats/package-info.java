/** Probability distributions. Start at {@link dev.balboa.stats.Stats}. */
package dev.balboa.stats;
