/** The members of a graph's collections, and how scopes rename them. */
@NullMarked
package dev.balboa.internal.transform.collection;

import org.jspecify.annotations.NullMarked;
