/** The memory behind tensors: who owns it, and when it may be used again. */
package dev.balboa.internal.storage;
