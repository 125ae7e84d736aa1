/** The command line. */
package dev.balboa.cli;
