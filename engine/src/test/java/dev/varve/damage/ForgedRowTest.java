package dev.varve.damage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.varve.internal.io.FileName;
import dev.varve.testing.TinyStores;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Rows that lie, under sound checksums. They are refused, with no hang and no accident. */
@TinyStores
class ForgedRowTest {
  private static final int POINTER_BYTES = 24;
  private static final int HAS_NEWER = 1 << 5;

  /** The first key has several versions, whose tags lie within so many bytes. */
  private static final int FIRST_KEY_BYTES = 100;

  @AutoClose private final Parsers parsers = new Parsers();
  private final Path path = parsers.specimen().files(".table").getFirst();
  private final Parsers.Target table = parsers.target(path);

  /** Tags are packed, so the flag is flipped in every byte that could be one. */
  @Test
  void aOneWayLinkBetweenVersionsEndsTheScan() {
    List<Boolean> outcomes =
        bytesOfBlocks()
            .limit(FIRST_KEY_BYTES)
            .mapToObj(at -> accepts(at, table.sample()[at] ^ HAS_NEWER))
            .toList();
    assertThat(outcomes).contains(false);
  }

  @Test
  void eachChangeToAPointerIntoABlobFileIsFound() {
    String name = parsers.specimen().files(".blob").getFirst().getFileName().toString();
    long file = FileName.parse(name).number();
    ByteBuffer bytes = ByteBuffer.wrap(table.sample()).order(ByteOrder.LITTLE_ENDIAN);
    int[] ends =
        bytesOfBlocks()
            .filter(at -> bytes.getLong(at) == file)
            .filter(at -> bytes.getInt(at - 4) == bytes.getInt(at - 8) + Pieces.FRAME_HEADER_BYTES)
            .map(at -> at + Long.BYTES)
            .toArray();
    assertThat(ends).as("the pointers, which end with two lengths and their file").hasSize(2);
    for (int end : ends) {
      for (int at = end - POINTER_BYTES; at < end; at++) {
        for (int step : new int[] {1, -1, 0x7f}) {
          assertThat(accepts(at, bytes.get(at) + step)).as("%d added at %d", step, at).isFalse();
        }
      }
    }
  }

  private IntStream bytesOfBlocks() {
    return new Pieces(path, table.sample())
        .frames(Pieces.DATA_FRAME).stream()
            .flatMapToInt(it -> IntStream.range(it.offset() + Pieces.FRAME_HEADER_BYTES, it.end()));
  }

  private boolean accepts(int at, int value) {
    byte[] forged = table.sample().clone();
    forged[at] = (byte) value;
    return assertTimeoutPreemptively(
        Duration.ofMinutes(2),
        () -> {
          try {
            return Parsers.accepts(() -> table.parser().parse(forged));
          } catch (AssertionError e) {
            throw new AssertionError(value + " at " + at + ": " + e, e);
          }
        });
  }
}
