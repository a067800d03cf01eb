package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.options.Durability;
import dev.varve.testing.Seeds;
import dev.varve.testing.TinyStores;
import dev.varve.testing.fs.Interceptor.Outcome;
import dev.varve.testing.fs.Operation;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Fails each operation and each allocation of a {@link Tour} in turn. Nothing may hang, leak or be
 * lost; reads must go on; and writes must resume with no reopen.
 */
@ExtendWith(QuietWarnings.class)
@TinyStores
class FaultSweepTest {
  private static final int LEGS_AFTER_FAULT = 2;

  /** Off the main route, the short form takes one chance of so many. */
  private static final int SHORT_STRIDE = 3;

  private final Set<Event> reached = EnumSet.noneOf(Event.class);

  @Test
  void eachOperationFailsOnce() {
    sweepIo(_ -> true, 1, Outcome.FAIL_BEFORE);
  }

  @Test
  void eachChangeTakesEffectAndStillFails() {
    sweepIo(Operation::mutating, 1, Outcome.FAIL_AFTER);
  }

  @Test
  void theDiskFailsForGoodFromEachChange() {
    sweepIo(Operation::mutating, Faults.FOR_GOOD, Outcome.FAIL_BEFORE);
  }

  @Test
  void theDiskIsFullFromEachWriteAndSync() {
    sweepIo(Faults.NEEDS_SPACE, Faults.FOR_GOOD, Outcome.NO_SPACE);
    assertThat(reached).contains(Event.DISK_FULL);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, Faults.FOR_GOOD})
  void eachAllocationFails(long count) {
    sweep(3, (faults, skipped) -> faults.failAllocations(skipped, count));
    assertThat(reached).contains(Event.ALLOCATION_FAILED, Event.OPEN_FAILED);
  }

  private void sweepIo(Predicate<Operation> target, long count, Outcome outcome) {
    sweep(0, (faults, skipped) -> faults.failIo(target, skipped, count, outcome));
    assertThat(reached)
        .contains(
            Event.OPEN_FAILED,
            Event.WRITE_NOT_APPLIED,
            Event.UNKNOWN_WRITE_VISIBLE,
            Event.UNKNOWN_WRITE_INVISIBLE,
            Event.READ_DURING_OUTAGE,
            Event.WRITE_AFTER_OUTAGE,
            Event.PART_OUTLIVED_FAILED_PART,
            Event.DROP_IN_DOUBT,
            Event.CHECKPOINT_FAILED);
  }

  private void sweep(int cachePages, ObjIntConsumer<Faults> arm) {
    for (Tour.Route route : Tour.Route.values()) {
      sweep(route, cachePages, arm);
    }
  }

  private void sweep(Tour.Route route, int cachePages, ObjIntConsumer<Faults> arm) {
    boolean isThorough = route == Tour.Route.LIFE || Seeds.isLongForm() || Seeds.isReplay();
    int stride = isThorough ? 1 : SHORT_STRIDE;
    Seeds.forEach(
        1,
        0.004,
        seed -> {
          new Tour(route, new ModelledStore(seed, reached), seed, cachePages).run();
          boolean struck = true;
          for (int skipped = 0; struck; skipped += stride) {
            ModelledStore subject = new ModelledStore(seed, reached);
            subject.trustTreeUntilFault();
            arm.accept(subject.host.faults, skipped);
            try {
              struck = survives(subject, new Tour(route, subject, seed, cachePages));
            } catch (RuntimeException | AssertionError e) {
              throw new AssertionError(
                  route + " with a fault after " + skipped + " chances: " + e, e);
            }
          }
        });
  }

  /** Returns false if the tour ended before the fault came. */
  private static boolean survives(ModelledStore subject, Tour tour) {
    Faults faults = subject.host.faults;
    tour.runUntil(() -> faults.strikes() > 0);
    if (faults.strikes() == 0) {
      return false;
    }
    tour.run(LEGS_AFTER_FAULT);
    recover(subject.after(Crash.POWER_LOSS_KEEPING_SOME));
    if (subject.isOpen()) {
      subject.checkContents();
    } else {
      faults.clear();
      assertThat(subject.open(Tour.OPTIONS)).as("the store opens").isTrue();
    }
    subject.heal();
    assertThat(subject.write(List.of(new Write.Put("a", "later", "")), Durability.POWER_LOSS))
        .as("writes resume")
        .isTrue();
    recover(subject.after(Crash.POWER_LOSS_KEEPING_NOTHING));
    subject.close();
    return true;
  }

  private static void recover(ModelledStore image) {
    assertThat(image.open(Tour.OPTIONS)).isTrue();
    image.halt();
  }
}
