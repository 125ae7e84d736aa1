/** Takes records, lists, arrays, optionals and maps of tensors apart, and puts them back. */
package dev.balboa.internal.tensor.tree;
