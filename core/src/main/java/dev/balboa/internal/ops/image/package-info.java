/**
 * Resizing, cropping, colours and boxes, for images as {@code [batch, height, width, channels]}.
 */
package dev.balboa.internal.ops.image;
