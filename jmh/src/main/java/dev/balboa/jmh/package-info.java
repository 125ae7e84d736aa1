/**
 * Benchmarks. Each has a {@code balboa} method, and a {@code loop} that does the same in plain
 * Java.
 */
package dev.balboa.jmh;
