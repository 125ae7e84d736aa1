/** Shows a graph to people. */
package dev.balboa.internal.transform.listing;
