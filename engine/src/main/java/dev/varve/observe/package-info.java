/**
 * What a store reports about itself.
 *
 * <p>Flight Recorder gets the events of a {@link dev.varve.spi.StoreListener} as {@code
 * dev.varve.StoreEvent}. It gets each call that takes over 10 ms as {@code dev.varve.SlowCall},
 * with the cause that took at least a quarter of its time. A batch or a sync names no keyspace.
 *
 * <p>Failures, recoveries, leaks and corrections of the clock go to the {@code System.Logger} named
 * {@code dev.varve}. A healthy store logs nothing. The first message starts the JDK's logging,
 * which has a shutdown hook of its own.
 */
@NullMarked
package dev.varve.observe;

import org.jspecify.annotations.NullMarked;
