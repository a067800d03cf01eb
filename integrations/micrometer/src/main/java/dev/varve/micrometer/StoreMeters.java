package dev.varve.micrometer;

import dev.varve.observe.KeyspaceStats;
import dev.varve.observe.Latency;
import dev.varve.observe.Stats;
import io.micrometer.core.instrument.binder.BaseUnits;
import java.util.List;
import java.util.function.Function;

/** Names the figures of a store and of its keyspaces. */
final class StoreMeters {
  private static final String BYTES = BaseUnits.BYTES;

  private StoreMeters() {}

  static void ofStore(Meters<Stats> meters) {
    meters.gauge(
        "varve.disk.used", BYTES, "Tables, blob files and unflushed logs", Stats::diskBytes);
    meters.gauge(
        "varve.disk.kept", BYTES, "Files kept for the change feed", Stats::keptChangeBytes);
    meters.gauge("varve.blobs.size", BYTES, "Blob files", Stats::blobFileBytes);
    meters.gauge(
        "varve.blobs.garbage",
        BYTES,
        "What no table refers to in blob files",
        Stats::blobGarbageBytes);
    meters.gauge("varve.memory.max", BYTES, "The budget", Stats::budgetBytes);
    meters.gauge(
        "varve.memory.used", BYTES, "What all stores of the budget hold", Stats::memoryBytes);
    meters.gauge("varve.memory.memtables", BYTES, "This store's memtables", Stats::memtableBytes);
    meters.gauge("varve.memory.cache", BYTES, "The budget's cache", Stats::cacheBytes);
    meters.gauge(
        "varve.compaction.debt", BYTES, "How far compaction is behind", Stats::compactionDebtBytes);
    meters.gauge(
        "varve.amplification.write",
        null,
        "Table bytes written per byte of keys and values",
        Stats::writeAmplification);
    meters.gauge(
        "varve.amplification.space",
        null,
        "Bytes on disk per live byte",
        Stats::spaceAmplification);
    meters.gauge(
        "varve.files.open",
        BaseUnits.FILES,
        "Tables that the budget has open",
        Stats::openTableFiles);
    meters.gauge(
        "varve.handles.open", null, "Snapshots, cursors and transactions", Stats::openHandles);
    meters.gauge(
        "varve.failing",
        null,
        "1 while writes are refused, background work fails or a file is damaged",
        it -> it.failure().isPresent() ? 1 : 0);
    meters.gauge(
        "varve.damaged.ranges",
        null,
        "Key ranges that damaged files may have lost",
        it -> it.damage().size());
    meters.gauge(
        "varve.changes.kept.after",
        null,
        "The least sequence number that a feed can start from",
        Stats::changesKeptAfter);

    String written = "Bytes written";
    meters.counter("varve.written", BYTES, written, Stats::userBytesWritten, "by", "user");
    meters.counter("varve.written", BYTES, written, Stats::logBytesWritten, "by", "log");
    meters.counter("varve.written", BYTES, written, Stats::flushBytesWritten, "by", "flush");
    meters.counter(
        "varve.written", BYTES, written, Stats::compactionBytesWritten, "by", "compaction");
    meters.counter("varve.blobs.written", BYTES, "Written to blob files", Stats::blobBytesWritten);
    meters.counter("varve.blobs.copied", BYTES, "Moved between blob files", Stats::blobBytesCopied);
    meters.counter(
        "varve.compaction.read", BYTES, "Tables that were merged", Stats::compactionBytesRead);
    meters.counter(
        "varve.compaction.time",
        "seconds",
        "Time spent compacting",
        it -> (double) it.compactionTime().toMillis() / 1000);
    meters.counter("varve.log.writes", null, "Writes to the log", Stats::logWrites);
    meters.counter(
        "varve.log.dropped", BYTES, "Torn tails that the open dropped", Stats::droppedTailBytes);
    meters.counter(
        "varve.cache.gets", null, "Looks into the cache", Stats::cacheHits, "result", "hit");
    meters.counter(
        "varve.cache.gets", null, "Looks into the cache", Stats::cacheMisses, "result", "miss");
    meters.counter(
        "varve.reads.concurrent",
        null,
        "Blocks that were read together with others",
        Stats::concurrentReads);
    meters.counter(
        "varve.filter.rejections",
        null,
        "Tables that a filter spared a read",
        Stats::filterRejections);
    meters.counter(
        "varve.filter.false.positives",
        null,
        "Blocks that were searched in vain",
        Stats::filterFalsePositives);
    meters.counter(
        "varve.keys.skipped", null, "Dead keys that cursors stepped over", Stats::skippedKeys);
    meters.counter("varve.conflicts", null, "Transactions that conflicted", Stats::conflicts);
    meters.counter(
        "varve.handles.leaked", null, "Handles that were never closed", Stats::leakedHandles);

    meters.timer("varve.stalls", "Writes that were held back", Stats::stalls, Stats::stallTime);
    meters.timer(
        "varve.turns",
        "Those that waited for a transaction's turn",
        Stats::turnWaits,
        Stats::turnWaitTime);
  }

  static void ofCalls(Meters<Readings.Reading> meters) {
    meters.gauge(
        "varve.sequence", null, "The number of the last commit", Readings.Reading::sequence);
    ofCall(meters, "get", Stats::getLatency);
    ofCall(meters, "write", Stats::writeLatency);
    ofCall(meters, "seek", Stats::seekLatency);
    ofCall(meters, "sync", Stats::syncLatency);
  }

  static void ofKeyspace(Meters<KeyspaceStats> meters) {
    meters.counter("varve.keyspace.gets", null, "Keys looked up", KeyspaceStats::gets);
    meters.counter("varve.keyspace.seeks", null, "Seeks of cursors", KeyspaceStats::seeks);
    meters.counter(
        "varve.keyspace.writes", null, "Puts, merges and deletes", KeyspaceStats::writes);
    meters.counter(
        "varve.keyspace.written", BYTES, "Their keys and values", KeyspaceStats::userBytesWritten);
    meters.gauge(
        "varve.keyspace.disk.used", BYTES, "Tables and blob files", KeyspaceStats::diskBytes);
    meters.gauge(
        "varve.keyspace.memtables", BYTES, "Writes in memory", KeyspaceStats::memtableBytes);
    meters.gauge(
        "varve.keyspace.amplification.space",
        null,
        "Bytes on disk per live byte",
        KeyspaceStats::spaceAmplification);
    meters.gauge("varve.keyspace.entries", null, "Entries in tables", KeyspaceStats::entries);
    meters.gauge(
        "varve.keyspace.deletes", null, "Deletes among those entries", KeyspaceStats::deletes);
    meters.gauge("varve.keyspace.runs", null, "Sorted runs", KeyspaceStats::runs);
    meters.gauge(
        "varve.keyspace.attention",
        null,
        "Findings that varve stats would explain",
        it -> it.needsAttention().size());
  }

  private static void ofCall(
      Meters<Readings.Reading> meters, String call, Function<Stats, Latency> latency) {
    meters.timer(
        "varve.calls",
        "Calls, and their time",
        it -> latency.apply(it.stats()).count(),
        it -> latency.apply(it.stats()).total(),
        "call",
        call);
    for (String phi : List.of("0.5", "0.99", "0.999", "1")) {
      double percent = 100 * Double.parseDouble(phi);
      meters.timeGauge(
          "varve.calls.percentile",
          "Of the calls in the last minute or two",
          it -> latency.apply(it.stats()).since(latency.apply(it.earlier())).percentile(percent),
          "call",
          call,
          "phi",
          phi);
    }
  }
}
