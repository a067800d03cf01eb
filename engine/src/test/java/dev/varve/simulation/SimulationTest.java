package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.testing.Seeds;
import dev.varve.testing.TinyStores;
import java.lang.reflect.Field;
import java.math.BigInteger;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(QuietWarnings.class)
@TinyStores
class SimulationTest {
  private static final int STEPS = 500;

  private final Set<Event> reached = EnumSet.noneOf(Event.class);

  @Test
  void theStoreAgreesWithItsModelThroughFaultsAndCrashes() {
    Seeds.forEach(40, 0.3, seed -> Simulation.run(Script.draw(seed, STEPS), reached));
    if (!Seeds.isReplay()) {
      // About one seed in fifty has a drop in doubt, or a part that outlives a failed one.
      for (long seed : new long[] {46, 67, 92}) {
        Simulation.run(Script.draw(seed, STEPS), reached);
      }
      assertThat(reached).as("the rare events reached").contains(Event.values());
    }
  }

  /** Seeds of the long form that found faults. */
  @ParameterizedTest
  @ValueSource(
      longs = {
        5217838308197585231L,
        1578868878294907340L,
        8593005177947925912L,
        4330805595195022116L,
        2214537547846325927L,
        6678741186201195155L,
        1768039495820810482L,
        4799157947835220120L,
        167015671065191459L,
        8784963944920238921L
      })
  void rareWaysOutOfAFullDiskStayOpen(long seed) {
    assertPlaysThrough(seed);
  }

  @Test
  void aReaderBesideTheWriterDoesNotMoveItsTime() {
    assertPlaysThrough(3258311309341674336L);
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aCrowdedCacheKeepsAPageForTheNextRead() {
    assertPlaysThrough(1029332388163593570L);
  }

  @Test
  void aCorrectionOfTheClockRevivesATransactionsOwnWrite() {
    assertPlaysThrough(4296443618926736957L);
  }

  @Test
  void verifyFindsRotInALastRecordThatChangesNothing() {
    assertPlaysThrough(8554136484697791914L);
  }

  @Test
  void aReaderClosesATableThatWentAndCameBack() {
    assertPlaysThrough(2068849882196677198L);
  }

  @Test
  void aSeedGivesTheSameTraceEveryTime() {
    Seeds.forEach(
        2,
        0.02,
        seed ->
            assertThat(runWithFixedSalts(seed))
                .hasSizeGreaterThan(STEPS)
                .isEqualTo(runWithFixedSalts(seed)));
  }

  /**
   * Random salts change about one trace in a hundred, since they decide the bytes of checksums.
   * They come from {@link ThreadLocalRandom}, which can only be seeded through reflection.
   */
  private List<String> runWithFixedSalts(long seed) {
    var _ = ThreadLocalRandom.current(); // Its first use in a thread would replace the seed.
    try {
      Field state = Thread.class.getDeclaredField("threadLocalRandomSeed");
      state.setAccessible(true);
      state.setLong(Thread.currentThread(), seed);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JDK keeps the seed elsewhere", e);
    }
    return Simulation.run(Script.draw(seed, STEPS), reached);
  }

  /** Salts are the one thing that no seed decides, so they must not change the size of a file. */
  @ParameterizedTest
  @EnumSource
  void theSameRowsAlwaysMakeATableOfTheSameSize(Compression compression) {
    KeyspaceOptions compressed = KeyspaceOptions.defaults().withCompression(compression);
    byte[] key = Text.bytes(BigInteger.valueOf(7).pow(300).toString()); // Digits compress well.
    Set<Long> sizes = new TreeSet<>();
    for (int attempt = 0; attempt < 30; attempt++) {
      try (Store store = new Host(1).open(Options.defaults().withKeyspace("a", compressed))) {
        store.keyspace("a").put(key, key);
        store.flush();
        sizes.add(store.stats().flushBytesWritten());
      }
    }
    assertThat(sizes).hasSize(1);
  }

  @Test
  void aFailingScriptShrinksToTheStepsThatMatter() {
    Script script = Script.draw(1, STEPS);
    List<Script.Step> culprits = List.of(script.steps().get(17), script.steps().get(340));
    assertThat(script.shrink(shorter -> shorter.steps().containsAll(culprits)).steps())
        .isEqualTo(culprits);
  }

  private void assertPlaysThrough(long seed) {
    assertThat(Simulation.run(Script.draw(seed, STEPS), reached)).hasSizeGreaterThan(STEPS);
  }
}
