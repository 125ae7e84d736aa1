/** Layer normalisation on oneDNN, and the checks of its results. */
package dev.balboa.internal.cpu.norm;
