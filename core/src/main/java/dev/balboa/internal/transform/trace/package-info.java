/** Records calls as a graph, and runs such a graph. */
package dev.balboa.internal.transform.trace;
