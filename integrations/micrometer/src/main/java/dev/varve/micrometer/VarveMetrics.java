package dev.varve.micrometer;

import static java.util.Objects.requireNonNull;

import dev.varve.Store;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;

/**
 * Publishes the figures of a store, and of each of its keyspaces, as meters whose names start with
 * {@code varve}.
 *
 * {@snippet :
 * new VarveMetrics(store, Tags.of("store", "orders")).bindTo(registry);
 * }
 *
 * <p>Once the store is closed, {@code varve.open} is 0, other gauges have no value, and counters
 * keep their last. Binding another store with the same tags replaces the meters. Thread-safe.
 */
public final class VarveMetrics implements MeterBinder, AutoCloseable {
  /** The latest under each set of tags. Its meters keep a binding reachable. */
  private static final Map<MeterRegistry, Map<Tags, WeakReference<Binding>>> BOUND =
      new WeakHashMap<>();

  private final Store store;
  private final Tags tags;
  private final List<Binding> bindings = new ArrayList<>();

  /** With no tags, for an application that has one store. */
  public VarveMetrics(Store store) {
    this(store, Tags.empty());
  }

  /** Every meter gets these tags, which must tell the stores of a registry apart. */
  public VarveMetrics(Store store, Iterable<Tag> tags) {
    this.store = requireNonNull(store, "store");
    this.tags = Tags.of(requireNonNull(tags, "tags"));
  }

  /**
   * Registers the meters. Those of a keyspace that is created later appear at the next scrape but
   * one.
   *
   * @throws IllegalStateException if the store is closed already
   */
  @Override
  public void bindTo(MeterRegistry registry) {
    Binding binding = new Binding(store, tags, registry);
    synchronized (BOUND) {
      // A registry would otherwise keep the old meters, and ignore the new ones.
      WeakReference<Binding> replaced =
          BOUND
              .computeIfAbsent(registry, _ -> new HashMap<>())
              .put(tags, new WeakReference<>(binding));
      Optional.ofNullable(replaced).map(WeakReference::get).ifPresent(Binding::remove);
      binding.register();
      bindings.add(binding);
    }
  }

  /** Removes the meters from their registries. It does not close the store. */
  @Override
  public void close() {
    synchronized (BOUND) {
      bindings.forEach(Binding::remove);
      bindings.clear();
    }
  }
}
