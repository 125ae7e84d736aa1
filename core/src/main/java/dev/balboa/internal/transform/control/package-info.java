/** Branches and loops: plain Java where that will do, and otherwise ops with bodies. */
package dev.balboa.internal.transform.control;
