package dev.varve.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Seeds;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class RangeDeleteLogTest {
  @Test
  void everyReaderSeesTheDeletesUpToItsOwnAndNoOthers() {
    Seeds.forEach(
        100,
        0.002,
        seed -> {
          SplittableRandom random = new SplittableRandom(seed);
          List<RangeDelete> deletes = Line.deletes(random);
          RangeDeleteLog log = new RangeDeleteLog();
          deletes.forEach(log::add);
          for (int reader = 0; reader <= 2 * deletes.size() + 1; reader++) {
            Line.checkCovering(log, deletes, reader);
            Line.checkHasNewer(log, deletes, Line.range(random), reader);
            assertThat(log.upTo(reader)).isEqualTo(deletes.subList(0, reader / 2));
          }
        });
  }
}
