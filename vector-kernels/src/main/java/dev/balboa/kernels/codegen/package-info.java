/** Turns formulas into loops with the Class-File API: on the Vector API, and as scalar twins. */
package dev.balboa.kernels.codegen;
