/** What Jupyter's Java kernel, JJava, loads to show Balboa's values. Programs do not use it. */
package dev.balboa.plot.notebook;
