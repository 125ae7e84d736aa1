/**
 * Differential equations and integrals of samples. Start at {@link dev.balboa.integrate.Integrate}.
 */
package dev.balboa.integrate;
