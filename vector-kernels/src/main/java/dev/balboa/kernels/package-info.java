/**
 * Numeric loops over raw addresses. Nothing here checks a bound: callers check sizes and indices
 * first, and keep the memory alive until the call returns.
 */
package dev.balboa.kernels;
