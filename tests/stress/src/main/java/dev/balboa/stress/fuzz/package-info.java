/** Fuzzes Balboa's parsers with Jazzer. */
@NullMarked
package dev.balboa.stress.fuzz;

import org.jspecify.annotations.NullMarked;
