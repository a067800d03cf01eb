package dev.varve.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Keyspace;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.error.DiskFullException;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.testing.Rows;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.Operation;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Tables cannot be written, although the logs and manifests can. */
class FailingFlushTest {
  private static final int BUDGET_BYTES = 16 << 20;
  private static final byte[] VALUE = new byte[8000];

  private final SteppedScheduler scheduler = new SteppedScheduler(1);
  private final SimulatedFileSystem files = new SimulatedFileSystem(1);
  private final Options options =
      Options.defaults().withBudget(Budget.ofBytes(BUDGET_BYTES)).withoutLog();

  @Test
  void stuckStoresStayWithinTheirBudget() {
    List<Store> stores = IntStream.range(0, 8).mapToObj(i -> open("/store" + i)).toList();
    failTables();
    stores.forEach(FailingFlushTest::writeUntilRefused);
    stores.forEach(FailingFlushTest::writeUntilRefused); // Now that all are known to be stuck.
    assertThat(stores.getFirst().stats().memoryBytes()).isLessThanOrEqualTo(BUDGET_BYTES);
    files.setInterceptor(_ -> Interceptor.Outcome.PROCEED);
    stores.forEach(Store::close);
  }

  @Test
  void aWriteIsNotRefusedForAFailureThatHasPassed() {
    try (Store store = open("/store")) {
      failTables();
      writeUntilRefused(store);
      writeUntilRefused(store);
      files.setInterceptor(_ -> Interceptor.Outcome.PROCEED);
      store.keyspace("rows").put(Rows.key(-1), VALUE);
      assertThat(store.keyspace("rows").get(Rows.key(-1))).isEqualTo(VALUE);
    }
  }

  private Store open(String path) {
    Environment environment =
        new Environment(files, Platform.allocator(), _ -> scheduler, scheduler, 1024);
    Store store = Seams.open(Path.of(path), options, environment);
    store.keyspace("rows");
    return store;
  }

  private void failTables() {
    files.setInterceptor(operation ->
        operation.kind() == Operation.Kind.WRITE && operation.path().toString().endsWith(".table")
            ? Interceptor.Outcome.NO_SPACE
            : Interceptor.Outcome.PROCEED);
  }

  private static void writeUntilRefused(Store store) {
    Keyspace rows = store.keyspace("rows");
    assertThatThrownBy(
            () -> LongStream.range(0, 5000).forEach(row -> rows.put(Rows.key(row), VALUE)))
        .isInstanceOfSatisfying(
            DiskFullException.class, e -> assertThat(e.isOutcomeUnknown()).isFalse());
  }
}
