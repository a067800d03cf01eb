package dev.varve.bench.suite;

import static dev.varve.bench.suite.Defaults.MIB;

import dev.varve.bench.engine.Tweak;
import dev.varve.bench.meter.Counter;
import dev.varve.options.Compression;
import dev.varve.options.ReadMode;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Measures three choices in eight configurations, which have names like {@code mmap-ver1-cm0}.
 *
 * <ul>
 *   <li>{@code pread} or {@code mmap} is how blocks are read.
 *   <li>{@code ver1} verifies the checksums of data blocks, and {@code ver0} does not. Indexes and
 *       filters are always verified.
 *   <li>With {@code cm1} indexes and filters compete with data in the cache. With {@code cm0} they
 *       are pinned.
 * </ul>
 *
 * <p>The steps are among those of {@link SequenceSuite}, and {@code overwrite} covers half the
 * rows. A store that finds every block in its cache reads and verifies nothing, so the choices
 * matter more with {@code --setup os-cached} or {@code io-buffered}.
 */
final class ReadModesSuite implements Experiment {
  private static final String STEP = "readrandom";

  /** Compression is off, because only then does RocksDB read a mapping instead of its cache. */
  @Override
  public Defaults defaults(boolean quick) {
    Defaults kind = Defaults.of(400, /* threads= */ 1, Setup.CACHED, Compression.NONE);
    return quick
        ? kind.sized(15_000, 0.15, 32 * MIB, 2 * MIB)
        : kind.sized(100_000, 0.75, 128 * MIB, 8 * MIB);
  }

  @Override
  public Set<String> refusedOptions() {
    return Experiment.refusing("--read-mode");
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    Steps steps = new Steps(options);
    Configuration base = options.base();
    List<Configuration> configs =
        Stream.of(
                base.named("pread"), base.named("mmap").with(s -> s.withReadMode(ReadMode.MAPPED)))
            .flatMap(config -> both(config, "-ver1", "-ver0", Tweak.NO_CHECKSUMS))
            .flatMap(config -> both(config, "-cm0", "-cm1", Tweak.CACHED_METADATA))
            .toList();
    return List.of(
        new Trial(
            configs,
            steps.fillseq(),
            steps.readrandom(),
            steps.multireadrandom(),
            steps.revrangewhilewriting(),
            steps.fwdrangewhilewriting(),
            steps.readwhilewriting(),
            steps.overwrite("overwrite", 0.5)));
  }

  private static Stream<Configuration> both(
      Configuration config, String without, String with, Tweak tweak) {
    return Stream.of(
        config.named(config.name() + without), config.named(config.name() + with).with(tweak));
  }

  /** What each of the three choices gains in gets, with the other two held fixed. */
  @Override
  public void addFindings(Sheet sheet) {
    gain(sheet, "pread-ver1-cm0", "pread-ver1-cm1", "pinned metadata matters most");
    gain(sheet, "mmap-ver1-cm0", "mmap-ver1-cm1", "pinned metadata matters most");
    gain(sheet, "mmap-ver1-cm0", "pread-ver1-cm0", "mmap helps with pinned metadata");
    gain(sheet, "mmap-ver1-cm1", "pread-ver1-cm1", "and not without");
    gain(sheet, "mmap-ver0-cm0", "mmap-ver1-cm0", "skipping checksums helps mmap");
    gain(sheet, "pread-ver0-cm0", "pread-ver1-cm0", "and not pread");
    if (sheet.results().options().setup().isIoBound()) {
      fetched(sheet, "pread-ver1-cm0", "");
      fetched(sheet, "mmap-ver1-cm0", "published: 100 times pread's, without madvise");
    }
  }

  private static void gain(Sheet sheet, String config, String over, String published) {
    sheet
        .speedUp(STEP + ": rate over " + over, config, over, STEP)
        .beside("published: " + published);
  }

  private static void fetched(Sheet sheet, String config, String reference) {
    sheet
        .row(
            STEP + ": KiB fetched per query",
            sheet.steps(config, STEP),
            step -> Sheet.scaled(step.perOp(Counter.PROCESS_READ_BYTES), 1024))
        .beside(reference);
  }
}
