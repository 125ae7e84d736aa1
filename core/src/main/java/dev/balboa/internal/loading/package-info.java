/** What the readers of all graph formats share. */
package dev.balboa.internal.loading;
