/**
 * Layers as records, so that a model is a tree which every transform, optimiser and checkpoint
 * takes.
 */
package dev.balboa.layers;
