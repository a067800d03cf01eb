package dev.varve.io;

import java.io.Closeable;
import java.io.IOException;

/**
 * Gives the device several reads at once, in rounds. Any thread may use it, but only one at a time.
 * A read needs its memory and its open file until {@link #finish} has returned or thrown.
 */
public interface ReadRing extends Closeable {
  /** The most reads in one round. */
  int DEPTH = 64;

  /**
   * Adds a read to the round. It may start at once, and is attempted only once.
   *
   * @param request for a file of the ring's file system
   * @throws IOException if the file or the ring is closed
   */
  void add(ReadRequest request) throws IOException;

  /**
   * Waits for the reads of the round, and sets their {@link ReadRequest#bytesRead}. However the
   * call ends, nothing is written to their memory afterwards.
   *
   * @throws IOException if the ring itself has failed, and is only fit to be closed
   */
  void finish() throws IOException;
}
