/**
 * Reads and writes npy, npz, safetensors and CSV files, and checkpoints of whole trees.
 *
 * <p>A damaged file gets an {@link java.io.IOException} that names the file and the place. A file
 * is written under another name and then renamed, so a failure leaves the old one whole.
 */
package dev.balboa.io;
