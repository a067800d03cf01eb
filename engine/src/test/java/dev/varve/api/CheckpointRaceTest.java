package dev.varve.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.testing.Rows;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Two checkpoints are told to use the same directory. */
class CheckpointRaceTest {
  private static final byte[] KEY = Rows.key(1);

  @Test
  void aCheckpointThatLosesTheRaceForADirectoryLeavesTheWinnerWhole() {
    SteppedScheduler scheduler = new SteppedScheduler(1);
    SimulatedFileSystem files = new SimulatedFileSystem(1);
    Environment environment =
        new Environment(files, Platform.allocator(), _ -> scheduler, scheduler, 1024);
    Options options = Options.defaults().withBudget(Budget.ofBytes(16 << 20));
    Path target = Path.of("/copy");
    try (Store store = Seams.open(Path.of("/store"), options, environment)) {
      store.keyspace("rows").put(KEY, KEY);
      AtomicBoolean raced = new AtomicBoolean();
      files.setInterceptor(operation -> {
        // The first checkpoint has found the directory missing, and is about to make it.
        if (operation.mutating() && operation.path().equals(target) && !raced.getAndSet(true)) {
          store.checkpoint(target);
        }
        return Interceptor.Outcome.PROCEED;
      });
      assertThatThrownBy(() -> store.checkpoint(target)).isInstanceOf(StoreException.class);
    }
    try (Store copy = Seams.open(target, options.mustExist(), environment)) {
      assertThat(copy.keyspace("rows").get(KEY)).isEqualTo(KEY);
    }
  }
}
