package dev.varve.internal.compaction;

import dev.varve.internal.policy.Plan;

/** Lets the tests of other packages see into a compaction. */
public final class JobFacts {
  private JobFacts() {}

  /** Whether it copies values out of a blob file, so that the file can go. */
  public static boolean evacuates(Compaction job) {
    return job.plan.action() == Plan.Action.MERGE
        && job.plan.tables().stream()
            .map(table -> table.properties().blobs())
            .anyMatch(uses -> job.copiedBlobs.stream().anyMatch(file -> uses.bytesIn(file) > 0));
  }

  /** Whether one of its parts has failed. */
  public static boolean isAbandoned(Compaction job) {
    return job.isAbandoned();
  }
}
