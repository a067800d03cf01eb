package dev.varve.bench.summary;

import dev.varve.bench.meter.Counter;

/** What each of the three choices gains in gets, with the other two held fixed. */
final class ReadModesSummary {
  private static final String STEP = "readrandom";

  private ReadModesSummary() {}

  static void fill(Sheet sheet) {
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
