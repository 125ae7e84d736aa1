/** The contexts, which a trace and the dataflow lowering both fill. */
package dev.balboa.internal.transform.context;
