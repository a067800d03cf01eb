package dev.varve.simulation;

import dev.varve.Range;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A short life of a store for the sweeps. */
final class Tour {
  /** What happens in it. A sweep's cost is the square of its length, so there are several. */
  enum Route {
    /**
     * The store is created, rotates logs with and without syncs, flushes, compacts, rolls its
     * manifest over, closes, recovers and closes again.
     */
    LIFE,
    /** Range deletes, operands, expiry, a transaction, and a keyspace that is dropped. */
    GARBAGE,
    /** Ingests and checkpoints, by link and by copy. */
    TRANSFERS,
    /** Writes to several keyspaces with no log. */
    NO_LOG,

    /**
     * Values are separated, evacuated by a job in two parts, checkpointed and taken back into the
     * tables under another layout.
     */
    BLOBS,
    /** Range deletes, a reopen and a drop, on a disk with no byte free. */
    FULL_DISK,
    /** A reader, backups and feeds, through a flush, an ingest, a drop and a reopen. */
    CHANGES;

    /** What the store is opened with, at first and after a crash. */
    Options options() {
      return this == BLOBS ? OPTIONS.withKeyspace("a", SEPARATING) : OPTIONS;
    }
  }

  static final Options OPTIONS =
      Options.defaults()
          .withTuning(
              Tuning.defaults()
                  .withWriteBufferBytes(1 << 10)
                  .withTableBytes(1 << 10)
                  .withBlockBytes(256));

  private static final KeyspaceOptions SEPARATING =
      KeyspaceOptions.defaults()
          .withLayout(Layout.parse("T2,T2+,L1.5"))
          .withValueSeparation(300, 0.1)
          .withTuning(OPTIONS.tuning().withTableBytes(256).withBlockBytes(64));

  private static final Inputs.Mix ALL_WRITES = new Inputs.Mix(0.15, 0.4, 0.4);

  private final ModelledStore subject;
  private final Inputs inputs;
  private final List<Runnable> legs = new ArrayList<>();

  /** {@code cachePages} is as for {@link ModelledStore#open(Options, int)}. */
  Tour(Route route, ModelledStore subject, long seed, int cachePages) {
    this.subject = subject;
    Inputs.Mix mix = route == Route.LIFE ? Inputs.Mix.PLAIN : ALL_WRITES;
    inputs = new Inputs(seed, new Inputs.Shape(24, 100, 0, false, mix), 0);
    switch (route) {
      case LIFE -> planLife(cachePages);
      case GARBAGE -> planGarbage(cachePages);
      case TRANSFERS -> planTransfers(cachePages);
      case NO_LOG -> planNoLog(cachePages);
      case BLOBS -> planBlobs(cachePages);
      case FULL_DISK -> planFullDisk(cachePages);
      case CHANGES -> planChanges(cachePages);
    }
  }

  /** Goes on to the end, or until a condition holds or an open fails. It can be taken up again. */
  void runUntil(BooleanSupplier stop) {
    while (!legs.isEmpty() && !stop.getAsBoolean()) {
      boolean wasClosed = !subject.isOpen();
      legs.removeFirst().run();
      if (wasClosed && !subject.isOpen()) {
        legs.clear();
      }
    }
  }

  void run(int count) {
    int left = legs.size() - count;
    runUntil(() -> legs.size() <= left);
  }

  void run() {
    run(legs.size());
  }

  private void planLife(int cachePages) {
    legs.add(() -> subject.open(OPTIONS, cachePages));
    for (int round = 0; round < 3; round++) {
      write(2, Durability.PROCESS_CRASH);
      write(1, Durability.POWER_LOSS);
      write(round, Durability.PROCESS_CRASH);
      legs.add(subject.host.scheduler::runUntilIdle);
    }
    legs.add(() -> Upkeep.sync(subject, inputs));
    write(1, Durability.PROCESS_CRASH);
    flush();
    legs.add(this::compact);
    legs.add(subject::checkContents);
    write(2, Durability.PROCESS_CRASH);
    legs.add(subject::close);
    legs.add(() -> subject.open(OPTIONS, cachePages));
    write(1, Durability.PROCESS_CRASH);
    legs.add(subject::close);
  }

  private void planGarbage(int cachePages) {
    Row brief = new Row("brief", 10);
    start(OPTIONS, cachePages);
    write(new Write.Put("c", "fleeting", "row"), new Write.Delete("c", "fleeting"));
    flush(); // It writes no table.
    write(new Write.Put("c", "doomed", "row"), new Write.Put("b", "brief", brief));
    flush();
    legs.add(() -> subject.host.time.set(10));
    write(new Write.DeleteRange("c", Span.ALL), new Write.Merge("a", "k", new Row("+1", 50)));
    write(1, Durability.PROCESS_CRASH);
    legs.add(this::transact);
    legs.add(subject.host.scheduler::runUntilIdle);
    write(new Write.Put("a", "before", "the drop"), new Write.Put("c", "last", "row"));
    legs.add(() -> subject.dropKeyspace("c"));
    write(new Write.Put("c", "first", "row"));
    legs.add(subject::checkContents);
    legs.add(subject::close);
  }

  private void planTransfers(int cachePages) {
    start(OPTIONS, cachePages);
    for (boolean byLink : List.of(true, false)) {
      Write row = new Write.Put("a", inputs.key(), "ingested");
      write(new Write.Put("a", row.span().start(), "overwritten"));
      List<List<Write>> loads =
          byLink
              ? List.of(List.of(row), List.of(new Write.Put("b", "key", "ingested")))
              : List.of(List.of(row));
      legs.add(() -> Ingests.ingest(subject, loads, byLink, inputs));
      legs.add(() -> Backup.take(subject, byLink, inputs));
    }
    legs.add(subject::close);
  }

  private void planNoLog(int cachePages) {
    start(OPTIONS.withoutLog(), cachePages);
    write(2, Durability.PROCESS_CRASH);
    write(1, Durability.POWER_LOSS);
    write(1, Durability.PROCESS_CRASH);
    legs.add(subject::close);
  }

  private void planBlobs(int cachePages) {
    subject.host.useThreads(2);
    start(Route.BLOBS.options(), cachePages);
    // Zeros shrink so much that the long values share a file. Each short one fills a table.
    String zeros = "\0".repeat(300);
    List<Write> rows = new ArrayList<>();
    for (int key = 0; key < 4; key++) {
      rows.add(new Write.Put("a", key + " long", key + zeros));
      rows.add(new Write.Put("a", key + " short", inputs.noise(260)));
      rows.add(new Write.Put("a", key + " tiny", ""));
    }
    write(rows.toArray(Write[]::new));
    flush();
    write(new Write.Put("a", "0 long", zeros), new Write.Delete("a", "3 long"));
    flush();
    legs.add(this::compact);
    legs.add(() -> Upkeep.awaitCompaction(subject, inputs));
    legs.add(() -> Backup.take(subject, true, inputs));
    write(new Write.Put("a", "logged", zeros));
    legs.add(subject::close);
    legs.add(() -> subject.open(OPTIONS, cachePages));
    legs.add(this::compact);
    legs.add(subject::close);
  }

  private void planFullDisk(int cachePages) {
    startReplica(cachePages);
    write(new Write.Put("b", "doomed", "row"), new Write.Put("c", "doomed", "row"));
    flush();
    write(new Write.Put("a", "logged", "row"), new Write.Put("b", "logged", "row"));
    legs.add(() -> subject.host.faults.fillDisk(0));
    write(new Write.Put("a", "refused", inputs.noise(30_000)));
    write(new Write.DeleteRange("b", Span.ALL));
    legs.add(() -> subject.host.faults.fillDisk(0));
    legs.add(subject::close);
    legs.add(() -> subject.host.faults.fillDisk(0));
    legs.add(() -> subject.open(OPTIONS, cachePages));
    write(new Write.DeleteRange("a", Span.only("logged")));
    legs.add(() -> subject.dropKeyspace("c"));
    legs.add(subject::checkContents);
    legs.add(subject::close);
  }

  private void planChanges(int cachePages) {
    startReplica(cachePages);
    write(1, Durability.PROCESS_CRASH);
    write(new Write.Merge("a", "k", new Row("+1", 50)), new Write.Put("c", "doomed", "row"));
    legs.add(() -> Onlooker.look(subject, inputs));
    legs.add(() -> Replica.follow(subject, inputs));
    flush();
    write(1, Durability.POWER_LOSS);
    legs.add(() ->
        Ingests.ingest(
            subject, List.of(List.of(new Write.Put("b", "key", "ingested"))), true, inputs));
    write(new Write.Put("c", "last", "row"));
    legs.add(() -> subject.dropKeyspace("c"));
    legs.add(() -> Replica.follow(subject, inputs));
    legs.add(() -> Replica.backUp(subject, inputs));
    write(1, Durability.PROCESS_CRASH);
    legs.add(subject::close);
    legs.add(() -> subject.open(OPTIONS, cachePages));
    legs.add(subject::close);
  }

  /** Later opens keep the retention, since it is recorded. */
  private void startReplica(int cachePages) {
    start(OPTIONS.withChangeRetention(1 << 20), cachePages);
    legs.add(() -> subject.replica = new Replica(Contents.EMPTY, 0));
  }

  /** Opens the store beyond the reach of the sweep, which has another route for that. */
  private void start(Options options, int cachePages) {
    legs.add(() ->
        subject.host.faults.suspendedFor(() -> {
          subject.open(options, cachePages);
          List.of("a", "b", "c").forEach(subject::createKeyspace);
        }));
  }

  /** Its check for conflicts has to read a table. */
  private void transact() {
    ModelledTransaction transaction = new ModelledTransaction(subject);
    Readers.scan(subject, transaction.source("a"), new Span("k", "k2"));
    transaction.write(inputs.write());
    subject.write(
        List.of(new Write.Put("a", "j", ""), new Write.Put("a", "l", "")),
        Durability.PROCESS_CRASH);
    Upkeep.flush(subject, inputs);
    transaction.commit();
  }

  private void flush() {
    legs.add(() -> Upkeep.flush(subject, inputs));
  }

  private void write(Write... batch) {
    legs.add(() -> subject.write(List.of(batch), Durability.PROCESS_CRASH));
  }

  private void write(int batches, Durability durability) {
    for (int i = 0; i < batches; i++) {
      legs.add(() -> subject.write(Stream.generate(inputs::write).limit(4).toList(), durability));
    }
  }

  private void compact() {
    subject.makeDurable(() -> subject.store().keyspace("a").compact(Range.all()));
  }
}
