package dev.varve.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.store.Environment;
import dev.varve.io.FileSystem;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.SimulatedFileSystem;
import dev.varve.typed.Codec;
import dev.varve.typed.StoreMap;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class CombineRaceTest {
  record User(String name) {}

  record UserWithCity(String name, String city) {}

  @Test
  void aCodecThatGrowsDuringTheCopyIsRefused() throws IOException {
    SteppedScheduler scheduler = new SteppedScheduler(1);
    SimulatedFileSystem files = new SimulatedFileSystem(1);
    Environment environment =
        new Environment(files, Platform.allocator(), _ -> scheduler, scheduler, 1024);
    Options options = Options.defaults().withBudget(Budget.ofBytes(32 << 20));
    Path target = Path.of("/joined");
    byte[] bound = Codec.longs().encode(10L);
    try (Store low = Seams.open(Path.of("/low"), options, environment);
        Store high = Seams.open(Path.of("/high"), options, environment)) {
      users(low, User.class).put(1L, new User("ada"));
      users(high, User.class).put(11L, new User("bob"));
      AtomicBoolean raced = new AtomicBoolean();
      files.setInterceptor(operation -> {
        if (operation.path().equals(target) && !raced.getAndSet(true)) {
          users(high, UserWithCity.class).put(12L, new UserWithCity("eve", "york"));
        }
        return Interceptor.Outcome.PROCEED;
      });
      assertThatIllegalArgumentException()
          .isThrownBy(
              () -> Store.combine(Map.of(low, Range.until(bound), high, Range.from(bound)), target))
          .withMessageContaining("The map users");
      assertThat(files.kind(target)).isEqualTo(FileSystem.Kind.MISSING);
    }
  }

  private static <V extends Record> StoreMap<Long, V> users(Store store, Class<V> type) {
    return StoreMap.open(store, "users", Codec.longs(), Codec.tuple(type));
  }
}
