package dev.varve.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.block.Codecs;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.policy.Ladder;
import dev.varve.internal.policy.Parts;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.TreeShape;
import dev.varve.internal.version.BlobUses;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.TableProperties;
import dev.varve.internal.version.Tree;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Tuning;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How a merge is divided among threads. */
class PartsTest {
  private static final long MIB = 1 << 20;

  @Test
  void aShortJobHasAtMostAPartForEachThread() {
    int[] tables = {4, 4, 4, 4, 4, 4, 4, 4};

    assertThat(starts(4, 1, tables)).isEmpty();
    assertThat(starts(4, 2, tables)).containsExactly(4);
    assertThat(starts(4, 100, tables)).containsExactly(2, 4, 6);
  }

  @Test
  void aLongJobHasSparePartsOfEqualBytes() {
    assertThat(starts(64, 1, 64, 1, 1, 62, 64, 64)).containsExactly(1, 4, 5);
  }

  @Test
  void thePartsCoverEveryKeyOnce() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      int[] tables = random.ints(random.nextInt(1, 40), 1, 200).toArray();

      List<KeyRange> parts = parts(random.nextInt(1, 100), random.nextInt(1, 9), tables);

      assertThat(parts).noneMatch(KeyRange::isEmpty);
      assertThat(parts.getFirst().start()).isEqualTo(Key.START);
      assertThat(parts.getLast().limit()).isEqualTo(Key.END);
      for (int i = 1; i < parts.size(); i++) {
        assertThat(parts.get(i).start()).isEqualTo(parts.get(i - 1).limit());
      }
    }
  }

  /** The tables at which the second and later parts start. */
  private static List<Integer> starts(int tableMib, int threads, int... mibOfTables) {
    return parts(tableMib, threads, mibOfTables).stream()
        .skip(1)
        .map(part -> (int) part.start().toBytes()[0])
        .toList();
  }

  private static List<KeyRange> parts(int tableMib, int threads, int... mibOfTables) {
    Run run =
        new Run(
            1,
            IntStream.range(0, mibOfTables.length)
                .mapToObj(i -> table(i, mibOfTables[i]))
                .toList());
    Plan plan = new Plan(List.of(run), Ladder.LAST_LEVEL, Ladder.LAST_LEVEL, 1, Plan.Action.MERGE);
    Tuning tuning = Tuning.defaults().withTableBytes(tableMib * MIB);
    return Parts.of(
        plan, TreeShape.of(Tree.EMPTY, KeyspaceOptions.defaults(), tuning, MIB, MIB, 8), threads);
  }

  private static TableInfo table(int number, int mib) {
    Key key = Key.of(new byte[] {(byte) number});
    long never = Expiry.NEVER;
    return new TableInfo(
        number,
        0,
        mib * MIB,
        Codecs.LZ4,
        new KeyRange(key, key.successor()),
        0,
        new TableProperties(1, 0, 0, 0, 0, 0, BlobUses.NONE, 0, 0, never, never, never, 0, 0));
  }
}
