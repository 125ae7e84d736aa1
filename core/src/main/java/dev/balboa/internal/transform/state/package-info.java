/** Variables, and who sees their reads and assignments. */
package dev.balboa.internal.transform.state;
