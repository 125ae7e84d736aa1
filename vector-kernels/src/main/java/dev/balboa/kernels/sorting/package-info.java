/** Sorting, selecting, searching and counting, on integer keys. */
package dev.balboa.kernels.sorting;
