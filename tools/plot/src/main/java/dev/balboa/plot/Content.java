package dev.balboa.plot;

/** What a plot shows. */
sealed interface Content permits Chart, Subplots {}
