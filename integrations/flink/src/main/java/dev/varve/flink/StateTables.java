package dev.varve.flink;

import dev.varve.options.KeyspaceOptions;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredPriorityQueueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredStateMetaInfoBase;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.util.StateMigrationException;
import org.jspecify.annotations.Nullable;

/** The states and timer services of one backend, by name: those restored, and those registered. */
final class StateTables<K> {
  final KeyLayout<K> layout;

  private final TaskStore task;
  private final KeyspaceOptions options;
  private CloseableRegistry cancellation;
  private final Map<String, StateTable> tables = new LinkedHashMap<>();

  /** Restored with an expiry, by a TTL that the job has not confirmed yet. */
  private final Set<StateTable> unconfirmed = new HashSet<>();

  StateTables(
      TaskStore task,
      KeyLayout<K> layout,
      KeyspaceOptions options,
      CloseableRegistry cancellation) {
    this.task = task;
    this.layout = layout;
    this.options = options;
    this.cancellation = cancellation;
  }

  Collection<StateTable> all() {
    return tables.values();
  }

  Stream<StateTable> states() {
    return all().stream().filter(table -> !table.isOfTimers());
  }

  /** Null if there is no such state. */
  @Nullable StateTable state(String name) {
    StateTable table = tables.get(name);
    return table == null || table.isOfTimers() ? null : table;
  }

  /** Adds a state of a checkpoint or savepoint. Several subtasks may have had it. */
  StateTable restore(StateMetaInfoSnapshot snapshot, Lifetime lifetime) {
    StateTable table = tables.get(snapshot.getName());
    if (table == null) {
      table = add(RegisteredKeyValueStateBackendMetaInfo.fromMetaInfoSnapshot(snapshot), lifetime);
    } else if (!table.lifetime().equals(lifetime)) {
      table.setLifetime(Lifetime.MIXED);
    }
    if (!lifetime.equals(Lifetime.FOREVER)) {
      unconfirmed.add(table);
    }
    return table;
  }

  /** Lets the time run on, unless rows have an expiry that the job may not want. */
  void releaseClockIfConfirmed() {
    if (unconfirmed.isEmpty()) {
      task.clock.release();
    }
  }

  /**
   * Takes the expiry from states that the job has not used since the restore. Otherwise the clock
   * would stand still for good if it never does.
   */
  void stopWaitingForTtl() throws IOException {
    for (StateTable table : List.copyOf(unconfirmed)) {
      confirm(table, Lifetime.FOREVER, null);
    }
  }

  /**
   * @param isProvisional whether the descriptor is a stand-in, which the job's own will follow
   */
  <N, V> StateTable register(
      TypeSerializer<N> namespaces, StateDescriptor<?, V> descriptor, boolean isProvisional)
      throws IOException, StateMigrationException {
    StateTable table = tables.get(descriptor.getName());
    if (table == null) {
      table =
          add(
              new RegisteredKeyValueStateBackendMetaInfo<>(
                  descriptor.getType(),
                  descriptor.getName(),
                  namespaces,
                  descriptor.getSerializer()),
              Lifetime.of(descriptor));
    } else {
      checkKind(table, /* isOfTimers= */ false);
      Migration migration =
          Migration.of(table.stateInfo(), namespaces, descriptor, task.clock.time());
      if (!isProvisional) {
        confirm(table, Lifetime.of(descriptor), migration);
      } else if (migration != null) {
        confirm(table, Lifetime.FOREVER, migration);
      }
    }
    if (isProvisional) {
      table.setInfo(table.info().withSerializerUpgradesAllowed());
    }
    return table;
  }

  <T> StateTable registerTimers(String name, TypeSerializer<T> serializer, boolean isProvisional) {
    RegisteredStateMetaInfoBase info =
        new RegisteredPriorityQueueStateBackendMetaInfo<>(name, serializer);
    StateTable table = tables.get(name);
    if (table == null) {
      table = add(info, Lifetime.FOREVER);
    } else {
      checkKind(table, /* isOfTimers= */ true);
      Migration.checkTimers(table.info(), serializer);
    }
    table.setInfo(isProvisional ? info.withSerializerUpgradesAllowed() : info);
    return table;
  }

  /** After the restore, Flink cancels the task by closing the backend. */
  void endWith(CloseableRegistry ofBackend) {
    cancellation = ofBackend;
  }

  /** Throws once the task is cancelled. */
  void checkWanted() {
    if (cancellation.isClosed()) {
      throw new CancelTaskException("The task was cancelled");
    }
  }

  private void confirm(StateTable table, Lifetime lifetime, @Nullable Migration migration)
      throws IOException {
    if (migration != null || !table.lifetime().equals(lifetime)) {
      table.setLifetime(lifetime);
      table.rewrite(migration == null ? value -> value : migration::apply, this::checkWanted);
    }
    unconfirmed.remove(table);
    releaseClockIfConfirmed();
  }

  private StateTable add(RegisteredStateMetaInfoBase info, Lifetime lifetime) {
    StateTable table = new StateTable(task, layout, options, info, lifetime);
    tables.put(info.getName(), table);
    return table;
  }

  private static void checkKind(StateTable table, boolean isOfTimers) {
    if (table.isOfTimers() != isOfTimers) {
      throw new IllegalStateException(
          "A state and a timer service cannot share the name " + table.info().getName());
    }
  }
}
