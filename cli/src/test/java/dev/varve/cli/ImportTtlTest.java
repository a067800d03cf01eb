package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Store;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.TtlDB;

/** Sources whose values end in the time of their writing, which their application never sees. */
class ImportTtlTest extends ImportFixture {
  private static final int DAY = 86_400;
  private static final int LONG_AGO = 1_500_000_000;

  @Test
  void aRowLosesItsTimestampAndKeepsItsExpiry() throws Exception {
    Map<String, String> rows = writeWithTtl(options(), DAY);
    String stored = imported("--as-stored").get("row00000");
    int written = ByteBuffer.wrap(bytes(stored)).order(ByteOrder.LITTLE_ENDIAN).getInt(11);
    assertThat(firstExpiry()).isEmpty();

    assertThat(imported()).isEqualTo(rows);
    assertThat(firstExpiry()).contains(Instant.ofEpochSecond(written + DAY + 1L));
  }

  @Test
  void aTtlOfZeroIsForever() throws Exception {
    Map<String, String> rows = writeWithTtl(options(), 0);
    assertThat(imported()).isEqualTo(rows);
    assertThat(firstExpiry()).isEmpty();
  }

  @Test
  void rowsPastTheirTimeAreLeftOutAndCounted() throws Exception {
    try (RocksDB db = open(options())) {
      db.put(
          bytes("old"),
          ByteBuffer.allocate(5).order(ByteOrder.LITTLE_ENDIAN).putInt(1, LONG_AGO).array());
    }
    writeWithTtl(options().setDisableAutoCompactions(true), DAY);
    assertThat(imported()).hasSize(3).doesNotContainKey("old");
    assertThat(warnings).contains("1 row", "--ttl 0");
    assertThat(imported("--ttl", "0")).hasSize(4).containsEntry("old", "\0");
  }

  @Test
  void aValueWithNoTimestampIsNotCut() throws Exception {
    try (RocksDB db = open(options())) {
      db.put(bytes("plain"), bytes("12345"));
    }
    writeWithTtl(options().setDisableAutoCompactions(true), DAY);
    assertRefused("\"plain\"", "--as-stored");
  }

  @Test
  void aTtlThatIsNotRecordedIsAskedFor() throws Exception {
    Map<String, String> rows = writeWithTtl(options(), DAY);
    editOptions(
        it -> it.replaceAll("\\{.*TtlCompactionFilterFactory.*", "TtlCompactionFilterFactory"));
    assertRefused("TtlDB", "--ttl");
    delete("OPTIONS-.*");
    assertRefused("TtlDB", "--ttl", "--as-stored");
    assertThat(imported("--ttl", "" + DAY)).isEqualTo(rows);
  }

  @Test
  void aPlainDatabaseKeepsTheEndsOfItsValues() throws Exception {
    try (RocksDB db = open(options())) {
      db.put(bytes("ada"), bytes("hello world"));
    }
    assertThatThrownBy(() -> imported("--ttl", "0")).hasMessageContaining("not of a TtlDB");
  }

  @Test
  void aTtlDbThatWasLastOpenedAsPlainNeedsADecision() throws Exception {
    Map<String, String> rows = writeWithTtl(options(), DAY);
    open(options()).close();
    assertRefused("TtlDB", "--ttl", "--as-stored");
    assertThat(imported("--ttl", "" + DAY)).isEqualTo(rows);
  }

  @Test
  void aTtlWithAMergeOperatorIsRefused() throws Exception {
    writeWithTtl(options().setMergeOperatorName("max"), DAY);
    assertRefused("merge operator", "Ttl");
  }

  private Map<String, String> writeWithTtl(Options options, int seconds) throws Exception {
    try (TtlDB db = TtlDB.open(options, source.toString(), seconds, false)) {
      return write(db, 0, 3);
    }
  }

  private Optional<Instant> firstExpiry() {
    try (Store store = Store.open(target);
        Cursor cursor = store.keyspace("default").cursor(Range.all())) {
      assertThat(cursor.next()).isTrue();
      return cursor.expiresAt();
    }
  }
}
