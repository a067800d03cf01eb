package dev.varve.bench.compare;

/** Names a step of a store, in whatever run. */
record StepName(String engine, String config, String step) {}
