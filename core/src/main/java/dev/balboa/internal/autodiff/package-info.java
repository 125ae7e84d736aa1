/** Reverse-mode differentiation. */
package dev.balboa.internal.autodiff;
