package dev.balboa.optimize;

import dev.balboa.Tensor;
import dev.balboa.Trees;

/**
 * The parameters of a model that fit some data best.
 *
 * @param <P> the parameters' tree
 * @param params their values
 * @param errors their standard errors
 * @param covariance a row and a column for each number in them, in the order of {@link
 *     Trees#leaves}
 */
public record CurveFit<P>(P params, P errors, Tensor covariance) {}
