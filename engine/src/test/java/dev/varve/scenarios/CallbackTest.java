package dev.varve.scenarios;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.Range;
import dev.varve.Transaction;
import dev.varve.spi.StoreEvent;
import dev.varve.spi.StoreListener;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A close from inside the application's code would wait for itself, so it throws. */
class CallbackTest extends Scenario {
  private final CompletableFuture<Throwable> refusal = new CompletableFuture<>();

  @AfterEach
  void theCloseWasRefusedAndTheStoreWorks() {
    assertThat(refusal.join())
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("callback");
    rows.put(key(9), key(9));
    assertThat(rows.get(key(9))).isEqualTo(key(9));
  }

  @Test
  void fromAMergerInARead() {
    openWithClosingMerger();
    assertThat(rows.get(key(1))).isEqualTo(bytes("ab"));
  }

  @Test
  void fromAMergerInACompaction() {
    openWithClosingMerger();
    rows.compact(Range.all());
  }

  @Test
  void fromAScanOfATransaction() {
    open(options);
    try (Transaction transaction = store.begin()) {
      transaction.view(rows).scan(Range.all(), _ -> tryToClose());
    }
  }

  @Test
  void fromTransact() {
    open(options);
    store.transact(_ -> tryToClose());
  }

  @Test
  void fromAListener() {
    open(
        options.withListener(
            new StoreListener() {
              @Override
              public void onFlush(StoreEvent event) {
                tryToClose();
              }
            }));
    fill(1, 100);
    store.flush();
  }

  @Test
  void fromAClock() {
    AtomicBoolean armed = new AtomicBoolean();
    open(
        options.withClock(() -> {
          if (armed.getAndSet(false)) {
            tryToClose();
          }
          return clock.instant();
        }));
    rows.put(key(1), key(1), clock.inAnHour());
    armed.set(true);
    assertThat(rows.get(key(1))).isEqualTo(key(1));
  }

  private void openWithClosingMerger() {
    open(withMerger(new MergerTest.Hooked("closing", _ -> tryToClose())));
    rows.put(key(1), bytes("a"));
    rows.merge(key(1), bytes("b"));
  }

  private boolean tryToClose() {
    return refusal.complete(catchThrowable(store::close));
  }
}
