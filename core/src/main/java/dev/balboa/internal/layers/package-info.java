/** The ops of network layers that are not compositions of tensor calls. */
package dev.balboa.internal.layers;
