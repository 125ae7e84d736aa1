/** Recorded computations. */
package dev.balboa.graph;
