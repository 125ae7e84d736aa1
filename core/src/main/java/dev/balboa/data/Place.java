package dev.balboa.data;

/**
 * Which batch.
 *
 * @param epoch its epoch, from 0
 * @param batch its number within that, from 0
 */
record Place(long epoch, long batch) {}
