package dev.varve.streams.differential;

import java.util.Arrays;
import java.util.function.Supplier;

/** One call that reads a store. */
record Read(String call, Supplier<String> result) {
  static Read of(String method, Supplier<?> result, Object... arguments) {
    return new Read(method + Text.of(Arrays.asList(arguments)), () -> Text.of(result.get()));
  }

  /** A refusal is an answer too, which both engines must give. */
  String answer() {
    try {
      return call + ": " + result.get();
    } catch (RuntimeException e) {
      return call + " throws " + e.getClass().getSimpleName();
    }
  }
}
