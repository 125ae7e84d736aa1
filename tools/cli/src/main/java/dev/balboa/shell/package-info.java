/** Helpers that the shell imports. */
package dev.balboa.shell;
