/** Ops that read or replace some elements: slices, gathers and scatters. */
package dev.balboa.internal.ops.indexing;
