/**
 * Functions that are composed of ops, and so need no gradient rule or TensorFlow form of their own.
 */
package dev.balboa.internal.functions;
