/**
 * The JDK's jshell, with Javadoc for Balboa, short stack traces and a safe Ctrl-C. This runs in the
 * tool's JVM, and snippets in a second one. Nothing here is for users to call.
 */
package dev.balboa.shell.tool;
