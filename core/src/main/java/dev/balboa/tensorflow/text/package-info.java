/** The ops that read or make strings. They see values, and so cannot be traced. */
package dev.balboa.tensorflow.text;
