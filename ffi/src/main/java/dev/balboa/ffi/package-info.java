/**
 * oneDNN's operations and native memory, on plain addresses. All data is float32.
 *
 * <p>Nothing here can check an address: the caller sees to it that each block is large enough, and
 * stays allocated until the call returns.
 */
@NullMarked
package dev.balboa.ffi;

import org.jspecify.annotations.NullMarked;
