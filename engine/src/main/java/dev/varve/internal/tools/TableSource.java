package dev.varve.internal.tools;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.table.SalvageScan;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The readable rows of one table. At their end it reports what was not readable. */
final class TableSource implements Source {
  private final FoundKeyspace keyspace;
  private final FoundTable table;
  private final Findings findings;
  private final SalvageScan rows;

  /**
   * The keys whose values are lost, by the file that held them. One range spans all of a file's
   * keys, since a blob file has thousands.
   */
  private final Map<Path, KeyRange> lostValues = new TreeMap<>();

  TableSource(FoundKeyspace keyspace, FoundTable table, SalvageScan rows, Findings findings) {
    this.keyspace = keyspace;
    this.table = table;
    this.rows = rows;
    this.findings = findings;
  }

  @Override
  public boolean next() {
    if (rows.next()) {
      return true;
    }
    for (SalvageScan.Gap gap : rows.gaps()) {
      findings.damage(
          new CorruptionException(
              table.path(),
              gap.offset(),
              gap.bytes() == 0 ? "the file ends too soon" : gap.bytes() + " bytes are not sound"));
    }
    if (!table.hasRows(rows.rowsRead())) {
      rows.gaps().forEach(gap -> doubt(gap.keys(), table.path()));
      if (rows.gaps().isEmpty()) {
        findings.damage(new CorruptionException(table.path(), 0, "rows are missing"));
        doubt(KeyRange.ALL, table.path());
      }
    }
    lostValues.forEach((file, keys) -> doubt(keys, file));
    return false;
  }

  @Override
  public Key key() {
    return rows.key();
  }

  @Override
  public Entry entry() {
    return rows;
  }

  @Override
  public @Nullable Entry whole() {
    try {
      return HeapEntry.copyOf(rows);
    } catch (CorruptionException e) {
      if (!lostValues.containsKey(e.file())) {
        findings.damage(e);
      }
      lostValues.merge(e.file(), new KeyRange(key().copy(), key().successor()), KeyRange::span);
      return null;
    }
  }

  @Override
  public void close() {
    rows.close();
  }

  private void doubt(KeyRange keys, Path file) {
    KeyRange inTable = keys.intersection(table.range());
    findings.doubt(keyspace.name(), inTable, keyspace.fateOf(inTable, table), file);
  }
}
