/** Random numbers that are a pure function of a key and a counter. */
package dev.balboa.internal.ops.random;
