/** Spectra and filters. Start at {@link dev.balboa.signal.Signal}. */
package dev.balboa.signal;
