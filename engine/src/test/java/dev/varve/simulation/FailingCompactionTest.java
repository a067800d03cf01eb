package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.CorruptionException;
import dev.varve.options.Options;
import java.time.Duration;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compaction waits a minute before it meets damage again, unless somebody is waiting for it. */
@ExtendWith(QuietWarnings.class)
class FailingCompactionTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aCallerIsAnsweredAtOnceWhicheverWorkerLooksFirst(int threads) {
    Host host = new Host(1);
    host.useThreads(threads);
    try (Store store = host.open(Options.defaults())) {
      Keyspace damaged = store.keyspace("a");
      damaged.put(Text.bytes("key"), Text.bytes("value"));
      damaged.compact(Range.all());
      host.scheduler.runUntilIdle();
      host.files.disk().files().stream()
          .filter(FileRules::holdsRows)
          .forEach(table -> host.files.disk().flipBit(table, 40, 0));
      Keyspace sound = store.keyspace("b");

      for (int attempt = 0; attempt < 10; attempt++) {
        assertThatThrownBy(() -> damaged.compact(Range.all()))
            .isInstanceOf(CorruptionException.class);
        sound.put(Text.bytes("key"), Text.bytes("value"));
        sound.compact(Range.all());
      }
      assertThat(Duration.ofNanos(host.scheduler.nanoTime())).isLessThan(Duration.ofMinutes(1));
    }
    host.assertNothingHeld();
  }
}
