package dev.varve.internal.read;

import dev.varve.error.ConflictException;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadPoint;
import dev.varve.internal.state.ReadView;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The reads of a transaction in progress, and the check that lets it commit. */
public final class OpenTransaction implements AutoCloseable {
  private final ReadContext context;
  private final ReadPoint point;
  private final Map<LiveKeyspace, Workspace> workspaces = new LinkedHashMap<>();

  public OpenTransaction(ReadContext context) {
    this.context = context;
    this.point = context.snapshots().begin();
  }

  public ReadPoint point() {
    return point;
  }

  public Workspace workspace(LiveKeyspace keyspace) {
    point.checkOpen();
    return workspaces.computeIfAbsent(keyspace, _ -> new Workspace(keyspace, point));
  }

  /** Returns what forgets the writes that are made from now on. Reads stay noted. */
  public Runnable savepoint() {
    Map<Workspace, Long> marks = new HashMap<>();
    workspaces.values().forEach(workspace -> marks.put(workspace, workspace.lastSequence()));
    return () -> workspaces.values().forEach(it -> it.forgetAfter(marks.getOrDefault(it, 0L)));
  }

  /**
   * Runs between two writes, just before the transaction's own.
   *
   * @throws ConflictException if a read would now give another result
   */
  public void validate() {
    Optional<String> conflict = context.views().read(this::conflictIn);
    if (conflict.isPresent()) {
      context.tables().counters().conflicts.increment();
      throw new ConflictException("The transaction was not applied: " + conflict.get());
    }
  }

  @Override
  public void close() {
    point.close();
  }

  private Optional<String> conflictIn(ReadView view) {
    ConflictCheck check = new ConflictCheck(context, view, point);
    point.checkOpen();
    for (Workspace workspace : workspaces.values()) {
      Optional<String> conflict = check.conflictIn(workspace);
      if (conflict.isPresent()) {
        return conflict;
      }
    }
    return Optional.empty();
  }
}
