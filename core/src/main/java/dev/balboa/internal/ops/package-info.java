/** The primitive ops, each with all of its rules, and the checks and promotion in front of them. */
package dev.balboa.internal.ops;
