package dev.varve.cli;

import static dev.varve.cli.UsageException.require;

import dev.varve.planner.IoLatency;
import dev.varve.planner.Machine;
import dev.varve.planner.Mix;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Option;

/** The options of {@code plan} that describe the requests, and the machine that serves them. */
final class TrafficOptions {
  @Option(
      names = "--mix",
      paramLabel = "KIND=WEIGHT",
      split = ",",
      defaultValue = "get=45,seek=5,put=50",
      description = "The weights of get, seek and put (default: ${DEFAULT-VALUE}).")
  private Map<String, Double> weights = Map.of();

  @Option(
      names = "--threads",
      paramLabel = "N",
      defaultValue = "1",
      description = "Requests under way at once (default: ${DEFAULT-VALUE}).")
  private int threads;

  @Option(
      names = "--device-us",
      paramLabel = "MICROS",
      defaultValue = "91",
      description = "The device's time for a small read (default: ${DEFAULT-VALUE}).")
  private double deviceMicros;

  @Option(
      names = "--kernel-us",
      paramLabel = "MICROS",
      defaultValue = "11",
      description = "The kernel's CPU for a read (default: ${DEFAULT-VALUE}).")
  private double kernelMicros;

  @Option(
      names = "--engine-us",
      paramLabel = "MICROS",
      defaultValue = "8",
      description = "The engine's CPU for a request (default: ${DEFAULT-VALUE}).")
  private double engineMicros;

  @Option(
      names = "--bandwidth",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      defaultValue = "500MB",
      description = "What the device streams in a second (default: ${DEFAULT-VALUE}).")
  private long bytesPerSecond;

  Mix mix() {
    require(
        Set.of("get", "seek", "put").containsAll(weights.keySet()),
        "--mix knows only get, seek and put");
    return new Mix(
        weights.getOrDefault("get", 0.0),
        weights.getOrDefault("seek", 0.0),
        weights.getOrDefault("put", 0.0));
  }

  Machine machine() {
    require(threads >= 1, "--threads must be at least 1");
    require(bytesPerSecond >= 1, "--bandwidth must be above 0");
    requireMicros("--device-us", deviceMicros);
    requireMicros("--kernel-us", kernelMicros);
    requireMicros("--engine-us", engineMicros);
    return new Machine(
        new IoLatency(deviceMicros, kernelMicros), engineMicros, bytesPerSecond, threads);
  }

  private static void requireMicros(String option, double micros) {
    require(micros >= 0.01 && micros <= 1e6, option + " must be from 0.01 to 1000000");
  }
}
