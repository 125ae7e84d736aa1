/** The Philox generator, and the distributions that are drawn from it directly. */
package dev.balboa.internal.cpu.random;
