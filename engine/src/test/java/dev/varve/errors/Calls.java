package dev.varve.errors;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Counts the calls that the engine makes, as a measure of work that no noisy machine disturbs. */
public final class Calls {
  private Calls() {}

  /** The option that a JVM needs for that. */
  public static String jvmOption(Path folder) throws IOException {
    return Agent.option(folder);
  }

  public static long during(Runnable work) {
    Strikes.arm(null);
    work.run();
    return IntStream.of(Strikes.disarm()).asLongStream().sum();
  }
}
