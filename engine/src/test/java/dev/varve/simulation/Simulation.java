package dev.varve.simulation;

import dev.varve.options.Options;
import dev.varve.testing.fs.Operation;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Plays one {@link Script}, through as many processes as its crashes take. */
final class Simulation {
  private final Script script;
  private final List<String> trace = new ArrayList<>();
  private ModelledStore subject;
  private Handles handles;

  private Simulation(Script script, Set<Event> reached) {
    this.script = script;
    subject = new ModelledStore(script.seed(), reached);
    if (script.seed() % 3 == 0) {
      subject.host.agreeWithSystem();
    }
  }

  /** Plays a script and returns its trace. A failure is shrunk, and thrown with its own trace. */
  static List<String> run(Script script, Set<Event> reached) {
    Simulation simulation = new Simulation(script, reached);
    Optional<Throwable> failure = simulation.play();
    if (failure.isEmpty()) {
      return simulation.trace;
    }
    Set<Event> ignored = EnumSet.noneOf(Event.class);
    Script smallest = script.shrink(shorter -> new Simulation(shorter, ignored).play().isPresent());
    Simulation shrunk = new Simulation(smallest, ignored);
    Throwable cause = shrunk.play().orElse(failure.get());
    throw new AssertionError(
        "Seed %d fails: %s%nShrunk to %d steps:%n%s%n%s"
            .formatted(
                script.seed(),
                failure.get(),
                smallest.steps().size(),
                String.join("\n", shrunk.trace),
                cause),
        cause);
  }

  ModelledStore subject() {
    return subject;
  }

  Handles handles() {
    return handles;
  }

  String crash(Inputs inputs) {
    restart(inputs);
    open(inputs);
    return "";
  }

  /** Leaves cursors and snapshots open, and at times fails or crashes in the close. */
  String reopen(Inputs inputs) {
    if (inputs.chance(0.4)) {
      trace.add("  while closing: " + Disruptions.any(subject, inputs));
    }
    subject.close();
    if (subject.host.faults.isHalted() || inputs.chance(0.4)) {
      restart(inputs);
    }
    open(inputs);
    return "";
  }

  private Optional<Throwable> play() {
    try {
      Inputs first = new Inputs(~script.seed(), script.shape(), 0);
      open(first);
      script.steps().forEach(this::take);
      trace.add("finally");
      subject.heal();
      Upkeep.awaitCompaction(subject, first);
      subject.checkContents();
      subject.store().verify();
      crash(first);
      subject.close();
      return Optional.empty();
    } catch (RuntimeException | AssertionError e) {
      return Optional.of(e);
    }
  }

  private void take(Script.Step step) {
    Inputs inputs = new Inputs(step.seed(), script.shape(), step.number());
    int line = trace.size();
    trace.add(step.number() + " " + step.action());
    String description = step.action().effect.apply(this, inputs);
    subject.checkInvariants();
    handles.checkReadPoints();
    String digest = Long.toHexString(subject.host.files.traceDigest());
    trace.set(line, trace.get(line) + " " + description + " #" + digest);
    if (subject.host.faults.isHalted()) {
      crash(inputs);
    }
  }

  private void restart(Inputs inputs) {
    Crash crash = inputs.chance(0.4) ? Crash.POWER_LOSS_KEEPING_SOME : inputs.oneOf(Crash.values());
    trace.add("  " + crash);
    ModelledStore next = subject.after(crash);
    subject.halt();
    subject = next;
  }

  /** Tries until the store is open and has a keyspace, through more faults and crashes. */
  private void open(Inputs inputs) {
    while (!tryOpen(inputs)) {
      if (subject.isOpen()) {
        subject.close();
      }
      subject.note(subject.host.faults.isHalted(), Event.CRASH_DURING_RECOVERY);
      if (subject.host.faults.isHalted() || inputs.chance(0.5)) {
        restart(inputs);
      }
    }
    handles = new Handles(subject);
    subject.host.faults.observe(operation ->
        subject.note(
            operation.kind() == Operation.Kind.RENAME
                && operation.path().startsWith(Host.DIRECTORY)
                && subject.isOpen()
                && !subject.engine().writeLock.isLocked(),
            Event.MANIFEST_ROLLOVER));
  }

  /** Half of the scripts keep their changes: all of them, or few enough that some are lost. */
  private Options retaining(Options options) {
    return options.withChangeRetention(
        List.of(0, 0, 20_000, 2_000_000).get(Math.floorMod(script.seed(), 4)));
  }

  private boolean tryOpen(Inputs inputs) {
    Host host = subject.host;
    host.faults.clear();
    host.files.setShortTransferChance(inputs.oneOf(0.0, 0.0, 0.3));
    host.files.setDirectAlignment(inputs.oneOf(1, 512, 4096));
    boolean recentKernel = inputs.chance(0.8);
    host.files.setMappingSupported(recentKernel);
    host.files.setRingSupported(recentKernel);
    host.poisonMemory(inputs.chance(0.3));
    host.announceDescriptorLimit(inputs.oneOf(4, 32, 1024));
    host.useThreads(inputs.oneOf(1, 2, 3));
    host.merger.setCombines(inputs.chance(0.5));
    // Until a store has recorded that it has a clock, it would use the system's.
    host.withholdClock(inputs.chance(0.1) && !subject.history.keyspaces().isEmpty());
    Options options =
        inputs.chance(0.15) ? inputs.options().withoutLog() : retaining(inputs.options());
    trace.add(
        "  open as "
            + options.keyspaces().get("a").layout()
            + (options.hasLog() ? "" : " with no log")
            + (inputs.chance(0.4) ? ": " + Disruptions.any(subject, inputs) : ""));
    return subject.open(options, inputs.chance(0.15) ? 2 + inputs.below(2) : 0)
        && subject.createKeyspace("a")
        && !host.faults.isHalted();
  }
}
