/** What every writer of files shares. */
package dev.balboa.internal.files;
