package dev.varve.io;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/**
 * Gives the device several reads at once. It serves one call at a time, from any thread, and no
 * read outlasts the call that started it.
 */
public interface ReadRing extends Closeable {
  /** The most reads in one call. */
  int DEPTH = 64;

  /**
   * Makes one attempt at each read, in any order, and sets its {@link ReadRequest#bytesRead}.
   * However the call ends, nothing is written to their memory afterwards.
   *
   * @param requests for files of the ring's file system, which stay open until the call ends
   * @throws IOException if the ring itself has failed, and is only fit to be closed
   */
  void readAll(List<ReadRequest> requests) throws IOException;
}
