/** Matrix products. */
package dev.balboa.internal.cpu.matmul;
