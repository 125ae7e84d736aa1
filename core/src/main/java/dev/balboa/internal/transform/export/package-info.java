/** What the writers of all graph formats share. */
package dev.balboa.internal.transform.export;
