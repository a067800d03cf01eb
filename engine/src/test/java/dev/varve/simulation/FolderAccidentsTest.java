package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.options.Durability;
import dev.varve.options.Options;
import dev.varve.testing.Seeds;
import dev.varve.testing.TinyStores;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Each accident to a store's files, among writes, background work, faults and reopens. */
@TinyStores
@ExtendWith(QuietWarnings.class)
class FolderAccidentsTest {
  private static final List<Action.Effect<ModelledStore>> ACCIDENTS =
      List.of(
          FolderAccidents::addStranger,
          FolderAccidents::swapFolder,
          FolderAccidents::displaceFile,
          FolderAccidents::displaceFile,
          FolderAccidents::restoreTwice,
          BadBits::rotOnDevice,
          BadBits::tearLog,
          Ingests::ingest,
          Disruptions::failIo);

  @Test
  void noAccidentLosesAWriteOrGoesUnreported() {
    Set<String> outcomes = new HashSet<>();
    Seeds.forEach(12, 0.01, seed -> live(seed, outcomes));
    if (!Seeds.isReplay()) {
      assertThat(outcomes).contains("reported and kept", "restored", ".log", ".manifest", ".table");
      for (String how : List.of("rm", "mv", "cp")) {
        assertThat(outcomes).contains(how + " .log " + Upkeep.outcome(false));
      }
      assertThat(outcomes)
          .contains("rm .manifest " + Upkeep.outcome(false), "rm .lock " + Upkeep.outcome(true));
    }
  }

  @Test
  void aManifestInAReserveFileRots() {
    live(6773798185407043508L, new HashSet<>());
  }

  private static void live(long seed, Set<String> outcomes) {
    SplittableRandom random = new SplittableRandom(seed);
    Inputs.Shape shape = new Inputs.Shape(50, 40, 0.01, false, new Inputs.Mix(0.02, 0.1, 0));
    ModelledStore subject = new ModelledStore(seed, EnumSet.noneOf(Event.class));
    for (int step = 0; step < 40; step++) {
      Inputs inputs = new Inputs(random.nextLong(), shape, step);
      if (!subject.isOpen()) {
        Options options = inputs.chance(0.15) ? inputs.options().withoutLog() : inputs.options();
        assertThat(subject.open(options) && subject.createKeyspace("a")).isTrue();
      }
      subject.write(inputs.batch(), Durability.PROCESS_CRASH);
      Upkeep.stepWorkers(subject, inputs);
      outcomes.add(ACCIDENTS.get(inputs.below(ACCIDENTS.size())).apply(subject, inputs));
      subject.checkInvariants();
      if (step % 10 == 9) {
        subject.heal();
        Upkeep.awaitCompaction(subject, inputs);
        subject.checkContents();
        subject.close();
      }
    }
  }
}
