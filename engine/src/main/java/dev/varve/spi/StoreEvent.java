package dev.varve.spi;

import java.time.Duration;
import java.util.Optional;

/**
 * Something that a store did. Immutable and thread-safe, and no method throws. Only Varve
 * implements this interface, and it may gain methods.
 */
public interface StoreEvent {
  /** One line for a person to read. */
  String description();

  /** The keyspace concerned, if it was one alone. */
  Optional<String> keyspace();

  /** The bytes of tables read; 0 if none were. */
  long bytesRead();

  /** The bytes of tables written; 0 if none were. */
  long bytesWritten();

  /** How long it took; zero for an instant. */
  Duration duration();

  /**
   * What went wrong, for a failure. For a tracked leak, its stack is where the handle was opened.
   */
  Optional<Throwable> failure();
}
