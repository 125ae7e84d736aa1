/** Functions that are composed of ops, and so need no rules of their own. */
package dev.balboa.internal.ops.functions;
