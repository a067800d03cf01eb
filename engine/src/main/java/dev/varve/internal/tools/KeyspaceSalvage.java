package dev.varve.internal.tools;

import dev.varve.internal.compaction.RunWriter;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.entry.RangeDeleteLog;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.table.SalvageFile;
import dev.varve.internal.table.SalvageScan;
import dev.varve.internal.table.TableContext;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Merges what is left of a keyspace into one run. Sequence numbers alone decide what is newest, as
 * the shape of the tree may be lost. Operands are kept as they are, so it needs no merger.
 */
final class KeyspaceSalvage implements AutoCloseable {
  /**
   * One source of the merge. If two have the same version of a key, the higher rank wins.
   *
   * @param place maps the source's sequence numbers into the common order of all sources
   */
  private record Input(Source rows, int rank, LongUnaryOperator place) {
    long sequence() {
      return place.applyAsLong(rows.entry().sequence());
    }
  }

  private final TableContext context;
  private final Inventory inventory;
  private final Findings findings;
  private final FoundKeyspace keyspace;
  private final DroppedWrites dropped;
  private final ArrayDeque<FoundTable> unopened;
  private final List<RangeDelete> rangeDeletes = new ArrayList<>();
  private final Set<Source> open = new HashSet<>();
  private final PriorityQueue<Input> inputs =
      new PriorityQueue<>(
          Comparator.comparing((Input it) -> it.rows().key())
              .thenComparingLong(it -> -it.sequence())
              .thenComparingInt(it -> -it.rank()));
  private long keysWritten;

  KeyspaceSalvage(
      TableContext context,
      Inventory inventory,
      Findings findings,
      FoundKeyspace keyspace,
      DroppedWrites dropped) {
    this.context = context;
    this.inventory = inventory;
    this.findings = findings;
    this.keyspace = keyspace;
    this.dropped = dropped;
    unopened =
        keyspace.tables().stream()
            .sorted(Comparator.comparing(table -> table.range().start()))
            .collect(Collectors.toCollection(ArrayDeque::new));
  }

  /** Writes the versions that a read could see, and returns how many keys have any. */
  long writeTo(RunWriter output, LoggedWrites logs) throws IOException {
    keyspace.tables().forEach(this::addRangeDeletes);
    for (int id : keyspace.logIds()) {
      add(logs.to(id), dropped::place);
      addRangeDeletes(logs.unloggedDeletes(id).toList(), dropped::place);
      dropped.logs().forEach(log -> add(log, id));
    }
    Fragments deleted = Fragments.of(rangeDeletes, _ -> -1);
    for (Key key = nextKey(); key != null; key = nextKey()) {
      RangeDelete delete = deleted.covering(key, Long.MAX_VALUE);
      writeVersions(key, delete == null ? 0 : delete.sequence(), output);
    }
    return keysWritten;
  }

  @Override
  public void close() {
    open.forEach(Source::close);
  }

  private void addRangeDeletes(FoundTable table) {
    Fragments deletes = table.rangeDeletes();
    if (deletes != null) {
      addRangeDeletes(deletes.all(), dropped::place);
    }
    if (deletes == null || table.file() == null) {
      findings.doubt(
          keyspace.name(), table.range(), keyspace.fateOf(table.range(), table), table.path());
    }
  }

  private void addRangeDeletes(List<RangeDelete> deletes, LongUnaryOperator place) {
    for (RangeDelete delete : deletes) {
      rangeDeletes.add(new RangeDelete(delete.range(), place.applyAsLong(delete.sequence())));
    }
  }

  private void add(DroppedWrites.Log log, int id) {
    add(log.writes().tree(id), sequence -> sequence + log.shift());
  }

  private void add(@Nullable EntryTree logged, LongUnaryOperator place) {
    if (logged != null) {
      RangeDeleteLog deletes = logged.rangeDeletes();
      addRangeDeletes(deletes == null ? List.of() : deletes.pieces(), place);
      advance(new Input(new Source.Logged(logged), Integer.MAX_VALUE, place));
    }
  }

  /** Opens tables only as the merge reaches them, since each takes a page. */
  private @Nullable Key nextKey() throws IOException {
    while (!unopened.isEmpty()
        && (inputs.isEmpty()
            || !inputs.element().rows().key().isBefore(unopened.element().range().start()))) {
      FoundTable table = unopened.remove();
      SalvageFile file = table.file();
      if (file != null) {
        SalvageScan rows =
            new SalvageScan(context, file, table.sequenceShift(), inventory::blobFile);
        Source source = new TableSource(keyspace, table, rows, findings);
        open.add(source);
        advance(new Input(source, keyspace.tables().indexOf(table), dropped::place));
      }
    }
    return inputs.isEmpty() ? null : inputs.element().rows().key().copy();
  }

  private void writeVersions(Key key, long oldestVisible, RunWriter output) throws IOException {
    long newer = Long.MAX_VALUE;
    boolean isShadowed = false;
    while (!inputs.isEmpty() && inputs.element().rows().key().equals(key)) {
      Input input = inputs.remove();
      long sequence = input.sequence();
      Entry entry =
          isShadowed || sequence >= newer || sequence < oldestVisible ? null : input.rows().whole();
      if (entry != null) {
        isShadowed = entry.kind() != Kind.MERGE;
        if (entry.kind() != Kind.DELETE) {
          if (newer == Long.MAX_VALUE) {
            output.beginKey(key);
            keysWritten++;
          }
          output.add(key, entry, sequence, null);
          newer = sequence;
        }
      }
      advance(input);
    }
  }

  private void advance(Input input) {
    if (input.rows().next()) {
      inputs.add(input);
    } else if (open.remove(input.rows())) {
      input.rows().close();
    }
  }
}
