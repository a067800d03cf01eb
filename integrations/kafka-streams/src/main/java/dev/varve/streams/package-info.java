/**
 * State stores for Kafka Streams. Start at {@link dev.varve.streams.VarveDslStoreSuppliers}.
 *
 * <p>Keys may have any length. The totals among the metrics count from the store's open.
 *
 * <h2>Restarts</h2>
 *
 * <p>Under at-least-once, a store keeps the rows that it finds beyond its last commit after a
 * crash, since Kafka will write them again. The store of a join that has seen a null value rolls
 * them back, because a replay would double them.
 *
 * <p>Under exactly-once, Kafka may wipe the task's whole folder when its stores are switched
 * between RocksDB and Varve.
 *
 * <h2>Threads</h2>
 *
 * <p>A store is written by one thread at a time, as its task does, and may be read by any thread
 * meanwhile, as interactive queries do. An iterator serves one thread at a time.
 *
 * <h2>What a store throws</h2>
 *
 * <ul>
 *   <li>{@code ProcessorStateException}, caused by a {@link dev.varve.error.StoreException}, if its
 *       files are damaged, locked or cannot be written, or hold another type of store.
 *   <li>{@code InvalidStateStoreException} if its rows are read or written while it is not open. An
 *       iterator of keys and values then throws it too, while one of windows or sessions ends.
 *   <li>{@code IllegalArgumentException} for a write of a value over 256 MiB.
 *   <li>{@code NullPointerException} for a null key, unless it is the open end of a range.
 * </ul>
 */
@NullMarked
package dev.varve.streams;

import org.jspecify.annotations.NullMarked;
