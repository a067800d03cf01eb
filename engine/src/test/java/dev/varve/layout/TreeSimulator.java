package dev.varve.layout;

import dev.varve.internal.block.Codecs;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.policy.Ladder;
import dev.varve.internal.policy.LayoutPolicy;
import dev.varve.internal.policy.OutputFormat;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.TableCutter;
import dev.varve.internal.policy.TreeShape;
import dev.varve.internal.version.BlobUses;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.TableProperties;
import dev.varve.internal.version.Tree;
import dev.varve.internal.version.Version;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Tuning;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/**
 * Runs the real policy on tables that are only sorted arrays of numbers, a million rows in about a
 * second. Compaction settles after each flush.
 */
final class TreeSimulator {
  private static final int KEYSPACE = 0;
  private static final int ROW_BYTES = 100;
  private static final int MAX_INPUTS = 40;

  private final int flushRows;
  private final Tuning tuning;
  private final Map<Long, int[]> rowsByTable = new HashMap<>();
  private KeyspaceOptions options;
  private Version version = Version.empty(0).apply(Edit.of(new Edit.AddKeyspace(KEYSPACE, "")));
  private long nextNumber = 1;
  private long rowsWritten;
  private long largestPlanBytes;

  /** Tables are twice the size of a flush, as they are by default for data that compresses. */
  TreeSimulator(Layout layout, int flushRows) {
    this.flushRows = flushRows;
    tuning = Tuning.defaults().withTableBytes(2L * flushRows * ROW_BYTES);
    options = KeyspaceOptions.defaults().withLayout(layout);
  }

  /** What a stretch of overwrites cost, and its means and peaks after each flush. */
  record Costs(double writes, double space, double peakSpace, double runs, int mostRuns) {}

  void load(int keys) {
    for (int from = 0; from < keys; from += flushRows) {
      flush(IntStream.range(from, Math.min(keys, from + flushRows)).toArray());
    }
  }

  Costs overwrite(int keys, long rows, IntSupplier nextKey) {
    long before = rowsWritten;
    DoubleSummaryStatistics space = new DoubleSummaryStatistics();
    IntSummaryStatistics runs = new IntSummaryStatistics();
    for (long done = 0; done < rows; done += flushRows) {
      flush(IntStream.generate(nextKey).limit(flushRows).sorted().distinct().toArray());
      space.accept((double) tree().runs().stream().mapToLong(Run::bytes).sum() / keys / ROW_BYTES);
      Key sample = key(nextKey.getAsInt());
      runs.accept((int) tree().runs().stream().filter(run -> run.spans(sample)).count());
    }
    return new Costs(
        (double) (rowsWritten - before) / rows,
        space.getAverage(),
        space.getMax(),
        runs.getAverage(),
        runs.getMax());
  }

  void switchTo(Layout layout) {
    options = options.withLayout(layout);
    settle();
  }

  Tree tree() {
    return version.keyspace(KEYSPACE).tree();
  }

  TreeShape shape() {
    long flushBytes = (long) flushRows * ROW_BYTES;
    return TreeShape.of(tree(), options, tuning, 2 * flushBytes, flushBytes, MAX_INPUTS);
  }

  long rowsWritten() {
    return rowsWritten;
  }

  /** The input of the largest compaction, over all the data. */
  double largestPlanShare() {
    return (double) largestPlanBytes / tree().bytes(Ladder.LAST_LEVEL);
  }

  private void flush(int[] rows) {
    long run = nextNumber++;
    for (TableInfo table : write(rows, List.of())) {
      version = version.apply(Edit.of(new Edit.AddTable(KEYSPACE, 0, run, table)));
    }
    settle();
  }

  private void settle() {
    for (Optional<Plan> plan = next(); plan.isPresent(); plan = next()) {
      carryOut(plan.get());
    }
  }

  private Optional<Plan> next() {
    LayoutPolicy policy = new LayoutPolicy(shape());
    return policy
        .chooseLevel0()
        .map(LayoutPolicy.Level0Plan::plan)
        .or(() ->
            policy.lowerLevelsDue().entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .flatMap(due -> policy.chooseLower(due.getKey(), List.of(), _ -> true)));
  }

  private void carryOut(Plan plan) {
    List<TableInfo> outputs = plan.tables();
    if (plan.action() == Plan.Action.MERGE) {
      BitSet rows = new BitSet();
      for (TableInfo table : plan.tables()) {
        IntStream.of(rowsByTable.remove(table.number())).forEach(rows::set);
      }
      largestPlanBytes = Math.max(largestPlanBytes, Run.bytesOf(plan.tables()));
      outputs =
          write(
              rows.stream().toArray(),
              OutputFormat.of(shape(), plan.outputLevel(), plan.range()).cuts());
    }
    version = version.apply(plan.toEdit(KEYSPACE, tree(), outputs, nextNumber++));
  }

  private List<TableInfo> write(int[] rows, List<OutputFormat.Cut> allCuts) {
    TableCutter cutter = new TableCutter(allCuts, tuning.tableBytes());
    List<TableInfo> tables = new ArrayList<>();
    Key key = new Key();
    ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES);
    int start = 0;
    for (int row = 0; row < rows.length; row++) {
      key.set(bytes.putInt(0, rows[row]).array(), 0, Integer.BYTES);
      if (cutter.endsBefore(key, (long) (row - start) * ROW_BYTES)) {
        tables.add(table(Arrays.copyOfRange(rows, start, row)));
        start = row;
      }
    }
    tables.add(table(Arrays.copyOfRange(rows, start, rows.length)));
    rowsWritten += rows.length;
    return tables;
  }

  private TableInfo table(int[] rows) {
    long number = nextNumber++;
    rowsByTable.put(number, rows);
    long never = Expiry.NEVER;
    return new TableInfo(
        number,
        0,
        (long) rows.length * ROW_BYTES,
        Codecs.LZ4,
        new KeyRange(key(rows[0]), key(rows[rows.length - 1]).successor()),
        0,
        new TableProperties(
            rows.length, 0, 0, 0, 0, 0, BlobUses.NONE, 0, 0, never, never, never, 0, 0));
  }

  private static Key key(int number) {
    return Key.of(ByteBuffer.allocate(Integer.BYTES).putInt(number).array());
  }
}
