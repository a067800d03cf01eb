package dev.varve.cli.rocksdb;

import static dev.varve.cli.rocksdb.RecordFile.varint;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.rocksdb.TxnDBWritePolicy;

/**
 * Follows the batches of a database's logs. It finds writes that are lost, and the policy of a
 * {@code TransactionDB}, which no option records.
 *
 * <pre>
 * batch = sequence number (8) | count of writes (4) | entries, each a tag and its fields
 * </pre>
 */
final class Batches {
  private static final int HEADER_BYTES = 12;

  private final long lastInTables;
  private final boolean mayHaveTransactions;
  private final boolean skipsNumbers;
  private final Consumer<String> losses;
  private final Set<String> undecided = new LinkedHashSet<>();
  private TxnDBWritePolicy policy = TxnDBWritePolicy.WRITE_COMMITTED;
  private boolean hasTransactions;
  private boolean startsLog;

  /** The number after the last batch that was no part of a two-phase commit. */
  private long afterPlainBatch;

  Batches(Manifest manifest, OptionsFile recorded, Consumer<String> losses) {
    this.losses = losses;
    lastInTables = manifest.lastSequence();
    mayHaveTransactions = !recorded.ofDatabase("allow_2pc").orElse("").equals("false");
    // These use up sequence numbers with no write, so a gap proves nothing.
    skipsNumbers = mayHaveTransactions || recorded.isOn("two_write_queues");
  }

  /** Takes the logs from the oldest. */
  void read(Path log, long number) throws IOException {
    startsLog = true;
    try {
      RecordFile.read(log, number, batch -> readBatch(log, batch));
    } catch (RecordFile.NotWholeException e) {
      losses.accept(String.valueOf(e.getMessage()));
    }
  }

  TxnDBWritePolicy policy() {
    return policy;
  }

  /** Whether the logs mean something else to a plain database. */
  boolean hasTransactions() {
    return hasTransactions;
  }

  /** The transactions that are in the logs, with neither a commit nor a rollback. */
  Set<String> undecided() {
    return undecided;
  }

  private void readBatch(Path log, InputStream batch) throws IOException {
    ByteBuffer header = ByteBuffer.wrap(batch.readNBytes(HEADER_BYTES)).order(LITTLE_ENDIAN);
    if (header.remaining() < HEADER_BYTES) {
      throw new EOFException();
    }
    long sequence = header.getLong();
    long count = Integer.toUnsignedLong(header.getInt());
    long firstUnseen = Math.max(afterPlainBatch, lastInTables + 1);
    if (startsLog && !skipsNumbers && sequence > firstUnseen) {
      losses.accept(
          "writes %d to %d are in no table and no log: a log before %s is missing or cut short, or they were never logged"
              .formatted(firstUnseen, sequence - 1, log));
    }
    startsLog = false;
    if (mayHaveTransactions && sequence < afterPlainBatch) {
      found(TxnDBWritePolicy.WRITE_PREPARED); // It numbers batches, and not their writes.
    }
    if (!mayHaveTransactions || !hasMarkers(log, batch)) {
      afterPlainBatch = sequence + count;
    }
  }

  private boolean hasMarkers(Path log, InputStream batch) throws IOException {
    boolean hasMarkers = false;
    for (int tag = batch.read(); tag >= 0; tag = batch.read()) {
      switch (tag) {
        case 0x0d -> {} // Separates batches.
        case 0x00, 0x03, 0x07 -> skipStrings(batch, 1); // Deletes, and data for the log alone.
        case 0x01, 0x02, 0x0f, 0x11, 0x16, 0x18 -> skipStrings(batch, 2); // The other writes.
        case 0x04, 0x08 -> skipFamilyAndStrings(batch, 1);
        case 0x05, 0x06, 0x0e, 0x10, 0x17, 0x19 -> skipFamilyAndStrings(batch, 2);
        case 0x09 ->
            found(TxnDBWritePolicy.WRITE_COMMITTED); // Each policy prepares by its own tag.
        case 0x12 -> found(TxnDBWritePolicy.WRITE_PREPARED);
        case 0x13 -> found(TxnDBWritePolicy.WRITE_UNPREPARED);
        case 0x0a, 0x0b, 0x0c, 0x15 -> { // The end of a prepare, a commit or a rollback.
          skipStrings(batch, tag == 0x15 ? 1 : 0);
          String name = new String(batch.readNBytes((int) varint(batch)), UTF_8);
          if (tag == 0x0a) {
            undecided.add(name);
          } else {
            undecided.remove(name);
          }
          hasTransactions = true;
          hasMarkers = true;
        }
        default ->
            throw new IllegalArgumentException(
                log + " has a write of type " + tag + ", which is unknown here");
      }
    }
    return hasMarkers;
  }

  /** The last of the policies also uses the tag of the second. */
  private void found(TxnDBWritePolicy sign) {
    hasTransactions = true;
    policy = sign.compareTo(policy) > 0 ? sign : policy;
  }

  private static void skipFamilyAndStrings(InputStream batch, int count) throws IOException {
    varint(batch);
    skipStrings(batch, count);
  }

  private static void skipStrings(InputStream batch, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      batch.skipNBytes(varint(batch));
    }
  }
}
