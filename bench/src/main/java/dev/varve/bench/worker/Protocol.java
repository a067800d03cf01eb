package dev.varve.bench.worker;

import com.google.gson.Gson;
import dev.varve.bench.engine.EngineKind;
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

  /** Opens the worker's store. */
  public record Open(EngineKind engine, String directory, RunOptions options) {}

  /** What a request asks for. */
  public enum Action {
    WARM_CACHE,
    MEASURE,
    CLOSE
  }

  /** Asks for a whole step, or for a slice of a read step. Only {@code MEASURE} has arguments. */
  public record Request(Action action, String step, long seed, long sliceNanos) {
    public static Request of(Action action) {
      return new Request(action, "", 0, 0);
    }
  }

  /** Holds facts after {@link Open}, a sample after {@code MEASURE}, or an error after anything. */
  public record Reply(Map<String, String> facts, @Nullable Sample sample, @Nullable String error) {
    static Reply done() {
      return new Reply(Map.of(), null, null);
    }
  }

  public static String encode(Record message) {
    return JSON.toJson(message);
  }

  public static <T extends Record> T decode(String line, Class<T> type) {
    return JSON.fromJson(line, type);
  }
}
