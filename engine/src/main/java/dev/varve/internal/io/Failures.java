package dev.varve.internal.io;

import dev.varve.error.CorruptionException;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreException;
import dev.varve.io.NoSpaceException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Turns failures into the exceptions of the API. */
public final class Failures {
  private Failures() {}

  /** A failure of {@code action}, as in "Could not write x", that changed nothing. */
  public static StoreException of(String action, Throwable cause) {
    return cause instanceof StoreException known ? known : wrap(action, cause, false);
  }

  /** A write that has left no trace. */
  public static StoreException notApplied(Throwable cause) {
    return wrap("The write was not applied", cause, false);
  }

  /** A write that may or may not have taken effect. */
  public static StoreException outcomeUnknown(Throwable cause) {
    return wrap("The outcome of the write is unknown", cause, true);
  }

  /**
   * Wraps the failure of a background thread for a caller that waited for it. Damage is passed on
   * as it is.
   */
  public static StoreException relay(String action, Throwable cause) {
    if (cause instanceof CorruptionException damage) {
      return damage;
    }
    return wrap(action, cause, false);
  }

  public static StoreException newerFormat(Path file, String what) {
    return new StoreException(file + " was written by a newer version of Varve: it has " + what);
  }

  public static boolean isDiskFull(@Nullable Throwable failure) {
    return failure instanceof NoSpaceException || failure instanceof DiskFullException;
  }

  public static IllegalStateException closed(String what) {
    return new IllegalStateException("The " + what + " is closed");
  }

  /** Logs a warning about a failure that cannot be reported to any caller. */
  public static void warn(String message, @Nullable Throwable cause) {
    // Not kept in a field: asking for it starts the JDK's logging, which adds a shutdown hook.
    System.getLogger("dev.varve")
        .log(
            System.Logger.Level.WARNING,
            cause == null ? message : message + ": " + describe(cause));
  }

  /** Closes a descriptor on which nothing depends any more. */
  public static void closeQuietly(Closeable closeable) {
    try {
      closeable.close();
    } catch (IOException e) {
      warn("Could not close a file", e);
    }
  }

  private static StoreException wrap(String action, Throwable cause, boolean outcomeUnknown) {
    String message = action + ": " + describe(cause);
    return isDiskFull(cause)
        ? new DiskFullException(message, cause, outcomeUnknown)
        : new StoreException(message, cause, outcomeUnknown);
  }

  private static String describe(Throwable cause) {
    // A switch on types would link code on its first run, which must not happen on a full heap.
    if (cause instanceof NoSuchFileException e) {
      return e.getFile() + ": No such file or directory";
    } else if (cause instanceof AccessDeniedException e) {
      return e.getFile() + ": Permission denied";
    }
    boolean speaksForItself = cause instanceof IOException || cause instanceof StoreException;
    String message = cause.getMessage();
    return speaksForItself && message != null ? message : cause.toString();
  }
}
