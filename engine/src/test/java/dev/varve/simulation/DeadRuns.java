package dev.varve.simulation;

import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.options.Durability;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** The steps of a simulation that leave long runs of keys with no value, which cursors jump. */
final class DeadRuns {
  private DeadRuns() {}

  /** Kills a run of keys, then reads it and writes into it by turns. */
  static String killRun(Simulation simulation, Inputs inputs) {
    ModelledStore subject = simulation.subject();
    String name = inputs.among(Host.MERGING_KEYSPACES);
    List<String> keys = inputs.consecutiveKeys(30 + inputs.below(50));
    Function<String, Write> killer = killer(name, inputs);
    if (!subject.write(keys.stream().map(killer).toList(), Durability.PROCESS_CRASH)) {
      return "failed";
    }
    Span span = inputs.oneOf(Span.ALL, new Span(keys.getFirst(), keys.getLast()));
    long skippedAtFirst = keysSkippedByScan(subject, name, span);
    long skippedAgain = keysSkippedByScan(subject, name, span);
    subject.note(skippedAgain > 0 && skippedAgain < skippedAtFirst - 20, Event.GAP_JUMPED);
    List<String> done = new ArrayList<>(List.of(killer.apply(keys.getFirst()) + " " + span));
    for (int round = inputs.below(6); round > 0; round--) {
      done.add(disturb(simulation, name, inputs.among(keys), inputs));
      Source source = simulation.handles().source(inputs, name);
      try (ModelledCursor cursor = new ModelledCursor(subject, source, span)) {
        done.add(source.name() + " " + cursor.wander(inputs));
      }
      Readers.scan(subject, subject.source(name), span);
    }
    return done.toString();
  }

  /** Fills a queue, and takes rows from one end while a few more arrive anywhere. */
  static String drainQueue(ModelledStore subject, Inputs inputs) {
    List<String> keys = inputs.consecutiveKeys(40 + inputs.below(20));
    List<Write> rows = keys.stream().<Write>map(key -> new Write.Put("a", key, "job")).toList();
    Span span = new Span(keys.getFirst(), keys.getLast());
    boolean forward = inputs.chance(0.6);
    boolean going = subject.write(rows, Durability.PROCESS_CRASH);
    for (int left = keys.size(); going && left > 0; left--) {
      try (ModelledCursor cursor = new ModelledCursor(subject, subject.source("a"), span)) {
        String head = cursor.step(forward);
        going = head != null && subject.write(new Write.Delete("a", head));
      }
      if (inputs.chance(0.05)) {
        subject.write(inputs.among(rows));
      }
    }
    return span + (forward ? " forward" : " backward");
  }

  /** By tombstones, by puts that expire, or by operands that erase for good or for a while. */
  private static Function<String, Write> killer(String name, Inputs inputs) {
    long expiry = inputs.expiry();
    return switch (inputs.below(6)) {
      case 0 -> key -> new Write.Put(name, key, new Row("brief", expiry));
      case 1 -> key -> new Write.Merge(name, key, new Row(TapeMerger.ERASE, expiry));
      case 2 -> key -> new Write.Merge(name, key, new Row(TapeMerger.ERASE, Expiry.NEVER));
      default -> key -> new Write.Delete(name, key);
    };
  }

  private static String disturb(Simulation simulation, String name, String key, Inputs inputs) {
    ModelledStore subject = simulation.subject();
    boolean isInGap =
        subject.engine().views.current().tables().keyspace(name).stream()
            .anyMatch(it ->
                it.gaps().around(Key.of(Text.bytes(key)), Long.MAX_VALUE, Long.MAX_VALUE) != null);
    Row row = new Row("back", Expiry.NEVER);
    Write write = inputs.oneOf(new Write.Put(name, key, row), new Write.Merge(name, key, row));
    return switch (inputs.below(6)) {
      case 0 -> "snapshot" + simulation.handles().openSnapshot(inputs);
      case 1 -> "time " + Upkeep.setClock(subject, inputs);
      case 2 ->
          "ingest "
              + Ingests.ingest(subject, List.of(List.of(new Write.Put(name, key, row))), inputs);
      default -> {
        subject.note(subject.write(write) && isInGap, Event.GAP_CUT);
        yield write.toString();
      }
    };
  }

  /** Returns 0 if the scan met a fault. */
  private static long keysSkippedByScan(ModelledStore subject, String name, Span span) {
    LongAdder skipped = subject.engine().tables.counters().skippedKeys;
    long before = skipped.sum();
    long failuresBefore = subject.host.faults.strikes() + subject.host.merger.jams();
    Readers.scan(subject, subject.source(name), span);
    boolean failed = subject.host.faults.strikes() + subject.host.merger.jams() > failuresBefore;
    return failed ? 0 : skipped.sum() - before;
  }
}
