/** Mixed work on many threads for minutes, with every result checked against plain Java. */
@NullMarked
package dev.balboa.stress.soak;

import org.jspecify.annotations.NullMarked;
