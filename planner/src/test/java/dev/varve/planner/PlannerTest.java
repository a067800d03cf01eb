package dev.varve.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.varve.options.Layout;
import dev.varve.options.Tuning;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class PlannerTest {
  private static final Machine MACHINE = new Machine(new IoLatency(91, 11), 8.33, 5e8, 1);
  private static final Mix GETS = new Mix(1, 0, 0);
  private static final Mix SEEKS = new Mix(0, 1, 0);
  private static final Mix PUTS = new Mix(0, 0, 1);
  private static final Profile LARGE = profile(1_000_000_000, 400, 16L << 30);
  private static final Design LEVELED = Design.of(Layout.leveled());

  @Test
  void theBestLayoutKeepsToTheLimitsAndBeatsThePresetsThatDo() {
    Planner planner = planner(PUTS, Cost.WRITE, Map.of(Cost.SPACE, 1.2, Cost.READ, 9.0));

    Advice advice = planner.search(List.of());

    assertThat(advice.best().peakSpaceAmp()).isLessThanOrEqualTo(1.2);
    assertThat(advice.best().runs()).isLessThanOrEqualTo(9);
    assertThat(advice.presets().values())
        .filteredOn(planner::fits)
        .isNotEmpty()
        .allMatch(preset -> preset.writeAmp() >= advice.best().writeAmp());
    assertThat(advice.curve())
        .hasSizeGreaterThan(5)
        .allMatch(point -> point.runs() <= 9)
        .isSortedAccordingTo(Comparator.comparingDouble(Prediction::peakSpaceAmp))
        .isSortedAccordingTo(Comparator.comparingDouble(Prediction::writeAmp).reversed());
  }

  @Test
  void seeksWantFewRunsAndPutsLittleWriting() {
    Prediction forSeeks = planner(SEEKS, Cost.TIME, Map.of()).search(List.of()).best();
    Prediction forPuts = planner(PUTS, Cost.TIME, Map.of()).search(List.of()).best();

    assertThat(forSeeks.runs()).isLessThan(forPuts.runs() / 2);
    assertThat(forPuts.writeAmp()).isLessThan(forSeeks.writeAmp() / 2);
  }

  @Test
  void whenNothingFitsItSaysHowCloseEachLimitCanBeMet() {
    Advice advice =
        planner(PUTS, Cost.TIME, Map.of(Cost.SPACE, 1.05, Cost.WRITE, 4.0)).search(List.of());

    assertThat(advice.best()).isNull();
    assertThat(advice.closest().get(Cost.SPACE).writeAmp()).isLessThanOrEqualTo(4);
    assertThat(advice.closest().get(Cost.WRITE).peakSpaceAmp()).isLessThanOrEqualTo(1.05);
  }

  @Test
  void separatingLargeValuesSavesWritingAndCostsSeeks() {
    Profile profile = profile(100_000_000, 4096, 16L << 30);
    Design separated = new Design(Layout.leveled(), new ValueLog(0.2));

    Prediction inTables = Prediction.of(profile, LEVELED, GETS, MACHINE);
    Prediction inBlobs = Prediction.of(profile, separated, GETS, MACHINE);

    assertThat(inBlobs.writeAmp()).isLessThan(inTables.writeAmp() / 3);
    assertThat(inBlobs.peakSpaceAmp()).isGreaterThan(inTables.peakSpaceAmp());
    assertThat(inBlobs.readsPerSeek()).isGreaterThanOrEqualTo(Prediction.ROWS_PER_SEEK);
  }

  @Test
  void aGetTakesOneReadOnceTheIndexesAndFiltersAreCached() {
    Prediction ample = Prediction.of(LARGE, LEVELED, GETS, MACHINE);
    long tooLittle = (long) (ample.cacheAmp() * LARGE.dataBytes() / 4);

    assertThat(ample.readsPerGet()).isCloseTo(1, within(0.05));
    assertThat(ample.ioBoundQps()).isCloseTo(9063.7, withinPercentage(5));
    assertThat(readsPerGet(tooLittle)).isGreaterThan(2);
    assertThat(readsPerGet((long) LARGE.dataBytes() / 2)).isBetween(0.45, 0.6);
    assertThat(readsPerGet((long) (LARGE.dataBytes() * 2))).isZero();
  }

  @Test
  void anyStoreAndLayoutGiveSoundFigures() {
    SplittableRandom random = new SplittableRandom(1);
    for (Layout layout : Candidates.layouts()) {
      Profile profile =
          profile(1L << random.nextInt(36), 1 << random.nextInt(16), 1L << random.nextInt(20, 40));
      Design design = new Design(layout, random.nextBoolean() ? new ValueLog(0.3) : null);

      Prediction it = Prediction.of(profile, design, random.nextBoolean() ? SEEKS : PUTS, MACHINE);

      assertThat(Layout.parse(layout.toString())).isEqualTo(layout);
      assertThat(List.of(it.writeAmp(), it.cacheAmp(), it.comparisonsPerGet(), it.ioBoundQps()))
          .as("%s", it)
          .allMatch(figure -> figure > 0 && Double.isFinite(figure));
      assertThat(it.spaceAmp()).as("%s", it).isBetween(1.0, it.peakSpaceAmp());
    }
  }

  private static double readsPerGet(long memoryBytes) {
    return Prediction.of(profile(LARGE.keys(), 400, memoryBytes), LEVELED, GETS, MACHINE)
        .readsPerGet();
  }

  private static Planner planner(Mix mix, Cost goal, Map<Cost, Double> limits) {
    return new Planner(LARGE, mix, MACHINE, goal, limits);
  }

  private static Profile profile(long keys, int valueBytes, long memoryBytes) {
    return new Profile(
        keys,
        20,
        valueBytes,
        0.55,
        memoryBytes,
        Tuning.defaults(),
        Profile.FOR_EVER,
        /* flatOut= */ false);
  }
}
