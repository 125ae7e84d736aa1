/** Batches of training data. */
package dev.balboa.data;
