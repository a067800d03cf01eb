package dev.varve.simulation;

import dev.varve.internal.entry.Expiry;
import java.util.List;

/** The step of a simulation in which a transaction meets exactly one other event. */
final class Races {
  private Races() {}

  /** The event hits the key that was read or just misses it, and may be compacted at once. */
  static String race(ModelledStore subject, Inputs inputs) {
    List<String> keys = inputs.consecutiveKeys(3);
    String key = keys.get(1);
    long expiry = subject.now() + 1;
    Row row = new Row(inputs.oneOf("read", TapeMerger.ERASE), inputs.oneOf(expiry, Expiry.NEVER));
    if (!subject.write(
        inputs.oneOf(new Write.Put("a", key, row), new Write.Merge("a", key, row)))) {
      return "failed";
    }
    ModelledTransaction transaction = new ModelledTransaction(subject);
    Span span = inputs.oneOf(Span.only(key), new Span(keys.getFirst(), keys.getLast()));
    try (ModelledCursor cursor = new ModelledCursor(subject, transaction.source("a"), span)) {
      cursor.step(inputs.chance(0.5));
    }
    transaction.write(inputs.write());
    String event = interfere(subject, inputs.among(keys), expiry, inputs);
    if (inputs.chance(0.5)) {
      subject.makeDurable(() -> subject.store().keyspace("a").compact(span.toRange()));
    }
    return row + " in " + span + ", " + event + ": " + transaction.commit();
  }

  private static String interfere(ModelledStore subject, String key, long expiry, Inputs inputs) {
    Write write =
        inputs.oneOf(
            new Write.Put("a", key, "other"),
            new Write.Delete("a", key),
            new Write.Merge("a", key, new Row("+other", Expiry.NEVER)),
            new Write.DeleteRange("a", Span.only(key)));
    if (inputs.chance(0.3)) {
      subject.host.time.set(expiry);
      return "expiry";
    }
    boolean isLoadable = write instanceof Write.Put || write instanceof Write.Delete;
    return isLoadable && inputs.chance(0.3)
        ? write + " ingested " + Ingests.ingest(subject, List.of(List.of(write)), inputs)
        : write + " " + Upkeep.outcome(subject.write(write));
  }
}
