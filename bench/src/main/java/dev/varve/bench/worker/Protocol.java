package dev.varve.bench.worker;

import com.google.gson.Gson;
import dev.varve.bench.engine.Shape;
import dev.varve.bench.engine.StoreSetUp;
import dev.varve.bench.suite.RunOptions;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the coordinator and a worker say over the worker's standard streams, one JSON object a line.
 * The coordinator sends {@link Open} and then {@link Request}s, and each gets one {@link Reply}.
 */
public final class Protocol {
  private static final Gson JSON = new Gson();

  private Protocol() {}

  /**
   * Opens a store for each of a trial's configurations that has the engine.
   *
   * @param directory holds the stores, each under the name of its configuration
   * @param keyFile holds the user's keys, if there are any
   * @param trial an index into the trials of the options
   */
  public record Open(
      String engine, String directory, @Nullable String keyFile, RunOptions options, int trial) {}

  /** What a request asks for. */
  public enum Action {
    EMPTY,
    WARM_CACHE,
    MEASURE,
    COUNT,
    CHECK_ROWS,
    SHAPE,
    CLOSE
  }

  /**
   * Only {@code MEASURE} and {@code COUNT} have a step and a turn, and {@code CLOSE} applies to all
   * stores.
   */
  public record Request(Action action, String config, String step, @Nullable Turn turn) {
    public static Request of(Action action, String config) {
      return new Request(action, config, "", null);
    }
  }

  /**
   * Holds what was asked for, or an error. {@link Open} asks for facts, and for the set-up of each
   * configuration. An engine that cannot run a step gives no sample.
   */
  public record Reply(
      Map<String, String> facts,
      Map<String, StoreSetUp> setUps,
      @Nullable Sample sample,
      @Nullable Searches searches,
      @Nullable Shape shape,
      @Nullable String error) {
    static final Reply DONE = of(null, null, null);

    static Reply of(@Nullable Sample sample, @Nullable Searches searches, @Nullable Shape shape) {
      return new Reply(Map.of(), Map.of(), sample, searches, shape, null);
    }
  }

  public static String encode(Record message) {
    return JSON.toJson(message);
  }

  public static <T extends Record> T decode(String line, Class<T> type) {
    return JSON.fromJson(line, type);
  }
}
