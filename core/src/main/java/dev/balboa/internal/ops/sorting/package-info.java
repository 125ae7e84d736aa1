/** Sorting and searching. */
package dev.balboa.internal.ops.sorting;
