package dev.varve.io;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps many reads in flight, and hands each back as it ends. Unlike a {@link ReadRing} it has no
 * rounds. It belongs to one thread, because Linux may fail the reads of a thread that has ended;
 * other threads may only {@link #wake} it.
 *
 * <p>A read needs its memory and its open file until {@link #poll} has returned it. A call that
 * meets an {@code Error} can be repeated.
 */
public interface ReadQueue extends Closeable {
  /** The most reads that have been added and not polled. */
  int DEPTH = 127;

  /**
   * Adds a read, which starts with the next {@link #await} and is attempted only once.
   *
   * @param request for a file of the queue's file system
   * @throws IOException if the file is closed
   */
  void add(ReadRequest request) throws IOException;

  /**
   * Starts what was added, and waits until a read has ended or {@link #wake} is called. It may
   * return sooner.
   *
   * @throws IOException if the queue itself has failed, and is only fit to be stopped
   */
  void await() throws IOException;

  /** Takes out a read that has ended, with its {@link ReadRequest#bytesRead}; null if none has. */
  @Nullable ReadRequest poll();

  /**
   * Ends the current wait. If there is none, it ends the next wait, unless a poll comes first. Any
   * thread may call it until the queue is closed.
   */
  void wake();

  /** Waits for the reads that have started and drops the others, so that all can be polled. */
  void stop();
}
