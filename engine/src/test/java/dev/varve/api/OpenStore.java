package dev.varve.api;

import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.testing.TightBudget;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a new store under the smallest budget, and checks its memory afterwards. */
@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class OpenStore {
  final TightBudget budget = new TightBudget();

  @TempDir Path folder;
  Store store;
  Keyspace rows;

  @BeforeEach
  final void open() {
    store = budget.open(folder.resolve("store"));
    rows = store.keyspace("rows");
  }

  @AfterEach
  final void close() {
    store.close();
    budget.close();
  }

  final void reopen() {
    store.close();
    open();
  }
}
