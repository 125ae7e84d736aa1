/** Programs to run and to copy from. */
package dev.balboa.examples;
