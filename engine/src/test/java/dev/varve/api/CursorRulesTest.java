package dev.varve.api;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.varve.Cursor;
import dev.varve.Entry;
import dev.varve.Range;
import dev.varve.internal.entry.Limits;
import dev.varve.testing.Rows;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The cursor sees 20, 30 and 40 of the rows from 10 to 50, which lie in a table and in memory. */
class CursorRulesTest extends OpenStore {
  private Cursor cursor;

  @BeforeEach
  void addRows() {
    List.of(10, 20, 35, 40).forEach(number -> rows.put(key(number), value(number, 1, 100)));
    store.flush();
    List.of(30, 50).forEach(number -> rows.put(key(number), value(number, 1, 100)));
    rows.delete(key(35));
    cursor = rows.cursor(Range.between(key(20), key(50)));
  }

  @Test
  void goesForwardFromNoRowAndStaysPastTheEnd() {
    assertOnNoRow(false);
    List.of(20, 30, 40).forEach(number -> assertOn(cursor.next(), number));
    assertOnNoRow(cursor.next());
    assertOnNoRow(cursor.next());
    assertOn(cursor.previous(), 40);
  }

  @Test
  void goesBackFromNoRowAndStaysBeforeTheStart() {
    List.of(40, 30, 20).forEach(number -> assertOn(cursor.previous(), number));
    assertOnNoRow(cursor.previous());
    assertOnNoRow(cursor.previous());
    assertOn(cursor.next(), 20);
  }

  @Test
  void seekFindsRowsOfTheRangeOnly() {
    assertOn(cursor.seek(key(0)), 20);
    assertOn(cursor.seek(key(30)), 30);
    assertOn(cursor.seek(key(31)), 40);
    assertOn(cursor.previous(), 30);
    assertOnNoRow(cursor.seek(key(50)));
    assertOnNoRow(cursor.next());
    assertOn(cursor.previous(), 40);
  }

  @Test
  void seekFloorMirrorsSeek() {
    assertOn(cursor.seekFloor(key(99)), 40);
    assertOn(cursor.seekFloor(key(30)), 30);
    assertOn(cursor.seekFloor(key(39)), 30);
    assertOn(cursor.next(), 40);
    assertOnNoRow(cursor.seekFloor(key(10)));
    assertOnNoRow(cursor.previous());
    assertOn(cursor.next(), 20);
  }

  @Test
  void seesOnePointInTime() {
    boolean moved = cursor.next();
    rows.put(key(20), value(20, 2, 100));
    rows.put(key(25), value(25, 2, 100));
    rows.delete(key(30));
    rows.compact(Range.all());

    assertOn(moved, 20);
    assertOn(cursor.next(), 30);
  }

  @Test
  void copiesIntoABufferOnlyIfItFits() {
    cursor.next();
    byte[] small = new byte[7];
    byte[] large = new byte[101];

    assertThat(cursor.key(small)).isEqualTo(8);
    assertThat(cursor.value(small)).isEqualTo(100);
    assertThat(rows.get(key(20), small)).isEqualTo(100);
    assertThat(rows.get(key(21), small)).isEqualTo(-1);
    assertThat(small).containsOnly(0);
    assertThat(cursor.value(large)).isEqualTo(100);
    assertThat(large).startsWith(value(20, 1, 100));
  }

  @Test
  void rangesCopyTheirBoundsAndAnInvertedOneIsEmpty() {
    byte[] bound = key(40);
    Range range = Range.from(bound);
    bound[7] = 0;

    assertThat(keysIn(range)).hasSize(2);
    assertThat(keysIn(Range.between(key(40), key(20)))).isEmpty();
    assertThat(keysIn(Range.until(new byte[0]))).isEmpty();
  }

  @Test
  void aRangeThroughAKeyHoldsItAndNoLongerOne() {
    rows.put(Arrays.copyOf(key(40), 9), new byte[0]);
    byte[] longest = new byte[Limits.MAX_KEY_BYTES];
    rows.put(longest, new byte[0]);

    assertThat(keysIn(Range.through(key(20), key(40)))).hasSize(3);
    assertThat(keysIn(Range.through(key(40), key(40)))).hasSize(1);
    assertThat(keysIn(Range.through(key(40), key(30)))).isEmpty();
    assertThat(keysIn(Range.through(longest, longest))).hasSize(1);
  }

  @Test
  void aPrefixMayEndInTheHighestByte() {
    for (String hex : List.of("01fe", "01ff", "01ffff00", "02", "ff", "ffff")) {
      rows.put(HexFormat.of().parseHex(hex), new byte[0]);
    }

    assertThat(keysIn(Range.prefix(new byte[] {1, -1}))).containsExactly("01ff", "01ffff00");
    assertThat(keysIn(Range.prefix(new byte[] {-1}))).containsExactly("ff", "ffff");
    assertThat(keysIn(Range.prefix(new byte[0]))).isEqualTo(keysIn(Range.all()));
  }

  private List<String> keysIn(Range range) {
    return rows.scan(range, all -> all.map(Entry::key).map(HexFormat.of()::formatHex).toList());
  }

  private void assertOn(boolean moved, int number) {
    assertThat(moved).isTrue();
    assertThat(Rows.numberOf(cursor.key())).isEqualTo(number);
    assertThat(Rows.versionOf(number, cursor.value())).isOne();
  }

  private void assertOnNoRow(boolean moved) {
    assertThat(moved).isFalse();
    assertThatIllegalStateException().isThrownBy(cursor::key);
    assertThatIllegalStateException().isThrownBy(cursor::value);
    assertThatIllegalStateException().isThrownBy(cursor::expiresAt);
    assertThatIllegalStateException().isThrownBy(cursor::changesAt);
    assertThatIllegalStateException().isThrownBy(() -> cursor.key(new byte[8]));
    assertThatIllegalStateException().isThrownBy(() -> cursor.value(new byte[100]));
  }
}
