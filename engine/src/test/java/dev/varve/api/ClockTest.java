package dev.varve.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.options.Options;
import dev.varve.testing.Rows;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The application's clock may pause, throw or misbehave without harm. */
class ClockTest {
  private static final byte[] KEY = Rows.key(1);

  @TempDir Path folder;

  private final AtomicLong millis = new AtomicLong();
  private final AtomicReference<Runnable> onNextReading = new AtomicReference<>();
  private final Thread testThread = Thread.currentThread();
  private volatile boolean broken;
  private final Options options = Options.defaults().withClock(this::read);

  @Test
  void aRowThatIsRenewedInTimeIsNeverMissed() {
    try (Store store = Store.open(folder, options)) {
      Keyspace logins = store.keyspace("logins");
      logins.put(KEY, KEY, Instant.ofEpochMilli(10));
      onNextReading.set(() -> {
        logins.put(KEY, KEY, Instant.ofEpochMilli(1000));
        millis.set(11);
      });
      assertThat(logins.get(KEY)).isEqualTo(KEY);
      assertThat(millis).hasValue(11);
    }
  }

  @Test
  void aClockThatThrowsDoesNotStopTheLastFlush() {
    try (Store store = Store.open(folder, options.withoutLog())) {
      store.keyspace("rows").put(KEY, KEY);
      broken = true;
    }
    broken = false;
    try (Store store = Store.open(folder, options)) {
      assertThat(store.keyspace("rows").get(KEY)).isEqualTo(KEY);
    }
  }

  @Test
  void closingFromInsideTheClockThrows() {
    Store store = Store.open(folder, options);
    try (store) {
      Keyspace rows = store.keyspace("rows");
      rows.put(KEY, KEY, Instant.MAX);
      onNextReading.set(store::close);
      assertThatThrownBy(() -> rows.get(KEY)).hasMessageContaining("callback");
      assertThat(rows.get(KEY)).isEqualTo(KEY);
    }
  }

  private Instant read() {
    if (broken) {
      throw new IllegalStateException("The clock's owner has shut down");
    }
    Runnable action =
        Thread.currentThread().equals(testThread) ? onNextReading.getAndSet(null) : null;
    if (action != null) {
      action.run();
    }
    return Instant.ofEpochMilli(millis.get());
  }
}
