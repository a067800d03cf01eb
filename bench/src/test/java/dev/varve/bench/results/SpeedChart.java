package dev.varve.bench.results;

import static java.util.Map.entry;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The README's chart: a bar for each read, from the worst of three kinds of key to the best. */
final class SpeedChart {
  static final List<String> RUNS = List.of("integer", "hashed", "text");

  private static final List<Map.Entry<String, String>> STEPS =
      List.of(
          entry("Get", "readrandom.1"),
          entry("Missing key", "readmissing"),
          entry("Batched get of 10", "multireadrandom"),
          entry("Range of 10", "fwdrange"),
          entry("Reverse range of 10", "revrange"),
          entry("Full scan", "readseq"),
          entry("Get beside a writer", "readwhilewriting"),
          entry("Range beside a writer", "fwdrangewhilewriting"));

  private static final int LEFT = 160;
  private static final int PIXELS_PER_UNIT = 100;
  private static final int ROW_PIXELS = 26;

  private SpeedChart() {}

  static String of(Runs runs) {
    StringBuilder bars = new StringBuilder();
    for (int i = 0; i < STEPS.size(); i++) {
      String step = STEPS.get(i).getValue();
      DoubleSummaryStatistics ratios =
          RUNS.stream().mapToDouble(run -> runs.medianRatio(run, step)).summaryStatistics();
      bars.append(bar(ROW_PIXELS * (i + 1), STEPS.get(i).getKey(), ratios));
    }
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="720" height="258" font-family="sans-serif" font-size="13" role="img">
          <title>Varve's rate over tuned RocksDB's</title>
          <rect width="720" height="258" fill="#fff"/>
        %s  <path d="M%d 6V226" stroke="#111" stroke-dasharray="4 3"/><text x="%<d" y="242" text-anchor="middle">RocksDB: 1×</text>
        </svg>
        """,
        bars,
        LEFT + PIXELS_PER_UNIT);
  }

  private static String bar(int baseline, String label, DoubleSummaryStatistics ratios) {
    long longest = Math.round(PIXELS_PER_UNIT * ratios.getMax());
    return String.format(
        Locale.ROOT,
        """
          <g transform="translate(%d %d)"><text x="-10" text-anchor="end">%s</text>\
        <rect y="-14" width="%d" height="18" fill="#9dc3e0"/>\
        <rect y="-14" width="%d" height="18" fill="#2a6f9e"/>\
        <text x="%d">%.1f–%.1f×</text></g>
        """,
        LEFT,
        baseline,
        label,
        longest,
        Math.round(PIXELS_PER_UNIT * ratios.getMin()),
        longest + 6,
        ratios.getMin(),
        ratios.getMax());
  }
}
