package dev.varve.cli;

import static java.util.Objects.requireNonNull;

import dev.varve.cli.text.BadTextException;
import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import picocli.CommandLine.ParameterException;

/** Turns any failure into one line on standard error and an exit code. */
final class Failures {
  private Failures() {}

  static int report(Throwable failure) {
    if (failure instanceof UncheckedIOException wrapper) {
      return report(requireNonNull(wrapper.getCause()));
    } else if (failure instanceof IOException && "Broken pipe".equals(failure.getMessage())) {
      return ExitCode.PIPE_CLOSED; // The reader has seen enough, as head does.
    }
    Messages.fail(describe(failure).replaceAll("\\s*\\R\\s*", " "));
    if (System.getenv("VARVE_DEBUG") != null) {
      failure.printStackTrace(System.err);
    }
    return switch (failure) {
      case ParameterException _, UsageException _, BadTextException _, IllegalArgumentException _ ->
          ExitCode.BAD_INPUT;
      case CorruptionException _ -> ExitCode.DAMAGED;
      default -> ExitCode.FAILED;
    };
  }

  private static String describe(Throwable failure) {
    return switch (failure) {
      case ParameterException e ->
          "%s (see '%s --help')"
              .formatted(e.getMessage(), e.getCommandLine().getCommandSpec().qualifiedName());
      case CorruptionException e -> e.getMessage() + " ('varve salvage' rescues what is readable)";
      case NoSuchFileException e -> e.getFile() + ": no such file or folder";
      case AccessDeniedException e -> e.getFile() + ": permission denied";
      case FileAlreadyExistsException e -> e.getFile() + " is not a folder";
      case OutOfMemoryError e ->
          "out of memory (" + e.getMessage() + "); raise the heap with JAVA_OPTS=-Xmx1g or more";
      case UsageException _,
          BadTextException _,
          StoreException _,
          IllegalArgumentException _,
          IllegalStateException _,
          IOException _ ->
          String.valueOf(failure.getMessage());
      default -> failure + " (VARVE_DEBUG=1 shows the stack trace)";
    };
  }
}
