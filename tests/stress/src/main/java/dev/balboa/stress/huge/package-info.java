/** Ops and files on real tensors of more than 2^31 elements. */
@NullMarked
package dev.balboa.stress.huge;

import org.jspecify.annotations.NullMarked;
