package dev.balboa.io;

import dev.balboa.Tensor;
import java.util.List;

/**
 * A column of labels, as numbers.
 *
 * @param codes for each row, the int64 position of its label among the names
 * @param names the labels
 */
public record Labels(Tensor codes, List<String> names) {}
