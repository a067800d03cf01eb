package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Range;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import java.util.EnumSet;
import org.junit.jupiter.api.Test;

/** A compaction may outlive its keyspace, and must keep its files until it ends. */
class OrphanedJobTest {
  private final ModelledStore subject = new ModelledStore(1, EnumSet.noneOf(Event.class));

  /** {@link ModelledStore} objects if the job fails, or if it leaks a descriptor. */
  @Test
  void aJobGoesOnReadingBlobFilesAfterItsKeyspaceIsDropped() {
    Options inline = Tour.OPTIONS.withTuning(Tour.OPTIONS.tuning().withTableBytes(1 << 20));
    subject.open(inline.withKeyspace("c", KeyspaceOptions.defaults().withValueSeparation(100)));
    for (int row = 0; row < 20; row++) {
      subject.write(new Write.Put("c", "key" + row, "value".repeat(100)));
    }
    subject.store().keyspace("c").compact(Range.all());
    subject.close();

    // Without separation, the merge of level 0 takes the values back into its tables.
    subject.open(
        inline.withKeyspace("c", KeyspaceOptions.defaults().withLayout(Layout.parse("T2,L2"))));
    subject.host.scheduler.pause(Scheduler.Lane.LEVEL_0);
    for (int run = 0; run < 2; run++) {
      subject.write(new Write.Put("c", "a", "first"));
      subject.write(new Write.Put("c", "z", "last"));
      subject.store().flush();
    }
    subject.host.scheduler.resume(Scheduler.Lane.LEVEL_0);
    subject.host.scheduler.step(Scheduler.Lane.LEVEL_0);
    subject.dropKeyspace("c");
    assertThat(subject.host.files.disk().files()).anyMatch(it -> it.toString().endsWith(".blob"));

    subject.host.scheduler.runUntilIdle();
    assertThat(subject.host.files.disk().files()).noneMatch(FileRules::holdsRows);
    subject.close();
  }
}
