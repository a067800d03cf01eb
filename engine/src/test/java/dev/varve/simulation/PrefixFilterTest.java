package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.scheduler.Scheduler;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A shape of tree that random steps seldom read at the right moment. */
class PrefixFilterTest {
  private final Set<Event> reached = EnumSet.noneOf(Event.class);
  private final ModelledStore subject = new ModelledStore(1, reached);

  @Test
  void aTableThatItsFilterRulesOutStillAppliesItsRangeDeletes() {
    Span prefix = new Span("m", "n");
    subject.open(
        Options.defaults().withKeyspace("a", KeyspaceOptions.defaults().withPrefixFilter(1)));
    subject.write(new Write.Put("a", "m1", "deleted"));
    subject.write(new Write.Put("a", "x", "keeps the table from being dropped"));
    subject.store().flush();
    subject.write(new Write.Put("a", "a", "before"));
    subject.write(new Write.DeleteRange("a", prefix));
    subject.write(new Write.Put("a", "z", "after"));
    subject.host.scheduler.pause(Scheduler.Lane.LEVEL_0);
    subject.host.scheduler.pause(Scheduler.Lane.COMPACTION);
    subject.store().flush();
    Readers.scan(subject, subject.source("a"), prefix);
    assertThat(reached).contains(Event.PREFIX_FILTER_REJECTED);
    subject.close();
  }
}
