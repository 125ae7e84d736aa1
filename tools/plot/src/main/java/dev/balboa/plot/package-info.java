/** Plots of tensors, drawn in the terminal or saved as PNG or SVG. Start at {@link Plots}. */
package dev.balboa.plot;
