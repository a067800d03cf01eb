package dev.varve.internal.background;

import dev.varve.internal.compaction.Compaction;
import java.util.List;

/** Lets the tests of other packages see the compactions under way. */
public final class RunningJobs {
  private RunningJobs() {}

  public static List<Compaction> of(BacklogMeter meter) {
    return List.copyOf(meter.running);
  }
}
