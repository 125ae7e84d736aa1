/** Factorisations and triangular solves, a matrix at a time. */
package dev.balboa.internal.cpu.linalg;
