/** The interpreters that take calls before a kernel does: autodiff, batching and tracing. */
package dev.balboa.internal.transform;
