/**
 * Runs a store on simulated hardware against a model, with no threads and no real time.
 *
 * <p>{@code ModelledStore} makes each call and holds its outcome to the {@code History}. {@code
 * Simulation} drives it at random, and the sweeps drive it along one {@code Tour}. A new kind of
 * write joins {@code Write} and {@code Inputs}; any other call becomes an {@code Action}; and what
 * it should be seen to reach becomes an {@code Event}.
 */
package dev.varve.simulation;
