package dev.balboa.kernels.formula;

/**
 * A Java function that a loop calls for each element.
 *
 * @param type its functional interface
 * @param method the name of that interface's method
 * @param function the instance
 */
public record Call(Class<?> type, String method, Object function) {}
