package dev.varve.cli;

import static dev.varve.cli.UsageException.require;

import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.planner.Advice;
import dev.varve.planner.Cost;
import dev.varve.planner.Planner;
import dev.varve.planner.Profile;
import dev.varve.planner.ValueLog;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "plan",
    description = "Predicts what a compaction layout costs, and finds the best one within limits.",
    footer = {
      """
      %nThe model assumes uniformly random overwrites, and predicts adaptive as hybrid. A kind \
      that --mix leaves out has no weight, and a seek reads 10 rows. The write buffer is at most \
      a sixth of --memory. The default times are published figures, and 'varve bench \
      io-efficiency' measures yours. With --separate-values the presets are still shown without, \
      for comparison. If no layout fits, it shows how close it can come to each limit, and exits \
      with 1.

      The columns, and their names in JSON:
        write amp     write_amp            Table and blob bytes written, over the bytes put
        space amp     space_amp            Mean size on disk, over that of the live data
        peak space    peak_space_amp       The same with every level full
        cache amp     cache_amp            Share of the data to cache for one read per get
        runs          runs                 Mean number of sorted runs over a key
        get cmps      comparisons_per_get  Key comparisons, for a key in the last level
        get probes    probes_per_get       Filter probes for that key
        seek cmps     comparisons_per_seek Key comparisons to search every run
                      probes_per_seek      Filter probes of a seek, which makes none
        get reads     reads_per_get        Reads that miss the cache
        seek reads    reads_per_seek       The same for a seek
        IO-bound QPS  io_bound_qps         Requests a second, if those reads go to the device
      Write amp leaves out the log. Compaction that is under way or behind adds to the space.

      The JSON has designs_tried, best (null if nothing fits), closest (then one for each limit), \
      presets by name, and curve. A prediction also has its levels and its design, with layout \
      and value_log, which has garbage_threshold.\
      """,
      "%nExamples:",
      "  varve plan --data-size 500GB --memory 16GiB --max-space-amp 1.2",
      "  varve plan --keys 1G --value-size 4KiB --separate-values --minimize write",
      "  varve plan --data-size 2GB --layout leveled --json"
    })
final class PlanCommand implements Callable<Integer> {
  @Mixin private ProfileOptions store = new ProfileOptions();
  @Mixin private TrafficOptions traffic = new TrafficOptions();

  private final Map<Cost, Double> limits = new EnumMap<>(Cost.class);

  @Option(
      names = "--minimize",
      paramLabel = "COST",
      description = "time, write, space, cache or read (default: time, for the most QPS).")
  private Cost goal = Cost.TIME;

  @Option(
      names = "--layout",
      paramLabel = "LAYOUT",
      description = "Predict this preset or list of levels, and search for no other.")
  private @Nullable String layout;

  @Option(names = "--separate-values", description = "Keep the values in blob files.")
  private boolean separatesValues;

  @Option(
      names = "--garbage-threshold",
      paramLabel = "SHARE",
      description = "The dead share of blob files that is allowed (default: the best).")
  private @Nullable Double garbageThreshold;

  @Mixin private JsonOption json = new JsonOption();

  @Option(
      names = "--max-space-amp",
      paramLabel = "RATIO",
      description = "Limit the peak size on disk over that of the live data.")
  void limitSpace(double ratio) {
    limits.put(Cost.SPACE, ratio);
  }

  @Option(
      names = "--max-write-amp",
      paramLabel = "RATIO",
      description = "Limit table and blob bytes written over the bytes put.")
  void limitWriting(double ratio) {
    limits.put(Cost.WRITE, ratio);
  }

  @Option(
      names = "--max-cache-amp",
      paramLabel = "SHARE",
      description = "Limit the share of the data that one read per get needs in memory.")
  void limitCache(double share) {
    limits.put(Cost.CACHE, share);
  }

  @Option(
      names = "--max-runs",
      paramLabel = "N",
      description = "Limit the mean number of sorted runs over a key.")
  void limitRuns(double runs) {
    limits.put(Cost.READ, runs);
  }

  @Override
  public Integer call() throws IOException {
    limits.forEach((cost, limit) ->
        require(
            limit > 0 && Double.isFinite(limit),
            "the limit on " + cost.description() + " must be a number above 0"));
    Profile profile = store.profile();
    Planner planner = new Planner(profile, traffic.mix(), traffic.machine(), goal, limits);
    Advice advice =
        layout == null
            ? planner.search(valueLogs(profile))
            : planner.assess(Layout.parse(layout), valueLogs(profile));
    StandardOutput.print(json.isOn ? AdviceText.toJson(advice) : AdviceText.render(advice));
    return advice.best() == null ? ExitCode.NO_LAYOUT_FITS : ExitCode.OK;
  }

  private List<ValueLog> valueLogs(Profile profile) {
    if (!separatesValues) {
      require(garbageThreshold == null, "--garbage-threshold needs --separate-values");
      return List.of();
    }
    List<Double> thresholds =
        garbageThreshold == null ? Planner.GARBAGE_THRESHOLDS : List.of(garbageThreshold);
    // The engine has the last word on what it accepts.
    KeyspaceOptions.defaults().withValueSeparation(profile.valueBytes(), thresholds.getFirst());
    return thresholds.stream().map(ValueLog::new).toList();
  }
}
