/** Runs a function on many rows at once, by giving each op a leading axis. */
package dev.balboa.internal.transform.batching;
