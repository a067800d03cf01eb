package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.state.ReadView;
import dev.varve.internal.version.Version;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The step of a simulation in which a copy of the store finds its way out of a full disk. */
final class FullDisks {
  private FullDisks() {}

  static String escape(ModelledStore subject, Inputs inputs) {
    ModelledStore image = subject.after(Crash.KILL);
    image.host.faults.clear();
    boolean hasLinks = inputs.chance(0.8);
    image.host.files.setLinksSupported(hasLinks);
    boolean hasLog = inputs.chance(0.7);
    Options options = hasLog ? inputs.options() : inputs.options().withoutLog();
    assertThat(image.open(options)).isTrue();
    for (String name : List.of("a", "b")) {
      image.write(inputs.bulk(name), Durability.PROCESS_CRASH);
    }
    Upkeep.flush(image, inputs);
    image.write(inputs.batch(), Durability.PROCESS_CRASH);

    // Without a log, the space that is held for a flush must be let go of before it is used.
    boolean staysFull = hasLog && inputs.chance(0.5);
    StringBuilder story = new StringBuilder(staysFull ? "kept full" : "full");
    // Without links a manifest cannot become the next reserve, so each of the two files serves
    // once.
    int reopensLeft = hasLinks ? Integer.MAX_VALUE : 1;
    for (String name : List.of("b", "a")) {
      fill(image, staysFull);
      for (int writes = inputs.oneOf(0, 3, 300); writes > 0 && image.write(inputs.write()); ) {
        writes--;
      }
      for (int reopens = inputs.oneOf(0, 0, 1, 4);
          reopens > 0 && reopensLeft > 0;
          reopens--, reopensLeft--) {
        image = reopen(image, options, staysFull, inputs);
        assertThat(deleteRange(image, name, Span.only(inputs.key())))
            .as("a range delete after an open on a full disk")
            .isTrue();
        story.append(", reopened");
      }
      story.append(", ").append(free(image, name, inputs));
    }

    for (Crash crash : List.of(Crash.KILL, Crash.POWER_LOSS_KEEPING_NOTHING)) {
      ModelledStore next = image.after(crash);
      next.host.faults.clear();
      assertThat(next.open(inputs.chance(0.5) ? options : options.readOnly())).isTrue();
      next.halt();
    }
    image.heal();
    assertThat(image.write(inputs.write())).as("writes resume").isTrue();
    image.checkContents();
    image.store().verify();
    image.close();
    return story.toString();
  }

  private static void fill(ModelledStore image, boolean staysFull) {
    if (staysFull) {
      image.host.faults.keepDiskFull();
    } else {
      image.host.faults.fillDisk(0);
    }
  }

  private static ModelledStore reopen(
      ModelledStore image, Options options, boolean staysFull, Inputs inputs) {
    if (inputs.chance(0.5)) {
      image.close();
    }
    ModelledStore next = image.after(inputs.oneOf(Crash.values()));
    image.halt();
    fill(next, staysFull);
    assertThat(next.open(options)).as("the store opens on a full disk").isTrue();
    next.note(next.engine().health.inOutage(), Event.OPEN_WITHOUT_SPACE);
    return next;
  }

  private static String free(ModelledStore image, String name, Inputs inputs) {
    ReadView view = image.engine().views.current();
    int id = view.tables().keyspace(name).orElseThrow().id();
    List<Path> tables =
        view.version()
            .keyspace(id)
            .tree()
            .tables()
            .map(table -> view.tables().table(table).path())
            .toList();
    boolean drops = inputs.chance(0.4);
    if (drops) {
      assertThat(image.dropKeyspace(name)).as("a drop on a full disk").isTrue();
    } else {
      for (Span span : List.of(inputs.span(), Span.ALL)) {
        assertThat(deleteRange(image, name, span)).as("a range delete on a full disk").isTrue();
      }
      image.note(
          !image.engine().views.current().version().unloggedDeletes().isEmpty(),
          Event.RANGE_DELETE_IN_MANIFEST);
    }
    settle(image);
    boolean remain = image.host.files.disk().files().stream().anyMatch(tables::contains);
    if (remain && !drops && isTooLittleToFlushFor(image, id)) {
      // It must go at the latest when the store is short of space again.
      image.host.faults.fillDisk(0);
      Upkeep.flush(image, inputs);
      settle(image);
    }
    assertThat(image.host.files.disk().files()).as("files").noneMatch(tables::contains);
    return (drops ? "dropped " : "emptied ") + name;
  }

  /** A write with a timeout may give up before the background has found that the disk is full. */
  private static boolean deleteRange(ModelledStore image, String name, Span span) {
    Write delete = new Write.DeleteRange(name, span);
    boolean isApplied = image.write(delete);
    if (!isApplied && image.engine().options.writeTimeout().isPresent()) {
      settle(image);
      return image.write(delete);
    }
    return isApplied;
  }

  /** A store that has room does not flush early to free less than a tenth of itself. */
  private static boolean isTooLittleToFlushFor(ModelledStore image, int keyspace) {
    Version version = image.engine().views.current().version();
    long storeBytes =
        version.keyspaces().values().stream()
            .mapToLong(it -> it.tree().totals().totalBytes())
            .sum();
    return !image.engine().health.inOutage()
        && 10 * version.keyspace(keyspace).tree().totals().totalBytes() < storeBytes;
  }

  private static void settle(ModelledStore image) {
    for (int second = 0; second < 4; second++) {
      image.host.scheduler.advance(Duration.ofSeconds(1));
      image.host.scheduler.runUntilIdle();
    }
  }
}
