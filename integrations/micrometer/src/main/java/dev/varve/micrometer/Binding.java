package dev.varve.micrometer;

import static java.util.Objects.requireNonNull;

import dev.varve.Store;
import dev.varve.observe.KeyspaceStats;
import dev.varve.observe.Stats;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The meters of one store in one registry. Those of keyspaces come and go as the store is read. */
final class Binding {
  private final MeterRegistry registry;
  private final Tags tags;
  private final Readings readings;
  private final List<Meters<?>> ofStore = new ArrayList<>();
  private final Map<String, Meters<KeyspaceStats>> ofKeyspaces = new HashMap<>();
  private final AtomicBoolean isUpdating = new AtomicBoolean();
  private volatile Readings.@Nullable Reading known;
  private volatile boolean isRemoved;

  Binding(Store store, Tags tags, MeterRegistry registry) {
    this.registry = registry;
    this.tags = tags;
    readings = new Readings(store, registry.config().clock());
  }

  void register() {
    Meters<Stats> figures =
        new Meters<>(registry, tags, () -> read().stats(), () -> read().isOpen());
    Meters<Readings.Reading> calls =
        new Meters<>(registry, tags, this::read, () -> read().isOpen());
    Meters<Readings.Reading> always = new Meters<>(registry, tags, this::read, () -> true);
    ofStore.addAll(List.of(figures, calls, always));
    StoreMeters.ofStore(figures);
    StoreMeters.ofCalls(calls);
    always.gauge("varve.open", null, "1 until the store is closed", it -> it.isOpen() ? 1 : 0);
    var _ = read();
  }

  synchronized void remove() {
    isRemoved = true;
    ofStore.forEach(Meters::remove);
    ofKeyspaces.values().forEach(Meters::remove);
  }

  /** A registry may read a meter while it registers it, so an update does not wait for another. */
  @SuppressWarnings("ReferenceEquality")
  private Readings.Reading read() {
    Readings.Reading reading = readings.get();
    Readings.Reading before = known;
    boolean hasChanged =
        before == null
            || (before != reading
                && !before.keyspaces().keySet().equals(reading.keyspaces().keySet()));
    if (!hasChanged) {
      known = reading;
    } else if (isUpdating.compareAndSet(false, true)) {
      try {
        follow(reading.keyspaces());
        known = reading;
      } finally {
        isUpdating.set(false);
      }
    }
    return reading;
  }

  private synchronized void follow(Map<String, KeyspaceStats> keyspaces) {
    if (isRemoved) {
      return;
    }
    for (String name : List.copyOf(ofKeyspaces.keySet())) {
      if (!keyspaces.containsKey(name)) {
        requireNonNull(ofKeyspaces.remove(name)).remove();
      }
    }
    keyspaces.forEach((name, first) ->
        ofKeyspaces.computeIfAbsent(
            name,
            _ -> {
              Meters<KeyspaceStats> meters =
                  new Meters<>(
                      registry,
                      tags.and("keyspace", name),
                      () -> read().keyspaces().getOrDefault(name, first),
                      () -> read().isOpen());
              StoreMeters.ofKeyspace(meters);
              return meters;
            }));
  }
}
