/** Reverse-mode differentiation. */
package dev.balboa.internal.transform.autodiff;
