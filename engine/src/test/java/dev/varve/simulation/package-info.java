/**
 * Runs a store on simulated hardware against a model, with no threads and no real time.
 *
 * <p>{@code ModelledStore} makes each call and holds its outcome to the {@code History}. {@code
 * Simulation} drives it at random, and the sweeps drive it along one {@code Tour}. A new kind of
 * write joins {@code Write} and {@code Inputs}; any other call becomes an {@code Action}; and what
 * it should be seen to reach becomes an {@code Event}.
 *
 * <p>Each open draws a layout, codecs, a table format, value separation and the number of threads,
 * so the store is nearly always converging from another shape. A new option that changes no answer
 * goes in {@code Variety}. Besides IO faults and crashes, a run fills the disk, moves the
 * directory, deletes its files, flips bits on the device and steps the clocks.
 *
 * <p>After each call, the result must be the model's, and a fault must explain any failure. After
 * each edit, search order must be age order, and each blob file's live bytes must be exactly those
 * that rows refer to. Once no compaction is due, the levels and the blob garbage must be within
 * their limits, and the files on disk must be those in the manifest.
 *
 * <p>After a crash, a prefix of whole batches must be there, with all that was promised. A close
 * must leave no page, descriptor, lock or worker.
 */
package dev.varve.simulation;
