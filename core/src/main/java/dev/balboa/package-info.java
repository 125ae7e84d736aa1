/**
 * NumPy-style tensors that can be differentiated and recorded. Start with {@link dev.balboa.Balboa}
 * and {@link dev.balboa.Tensor}.
 */
package dev.balboa;
