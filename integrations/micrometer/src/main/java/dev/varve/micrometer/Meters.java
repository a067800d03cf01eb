package dev.varve.micrometer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The meters that one source of figures has in one registry. Each holds its source strongly. */
final class Meters<T> {
  private final MeterRegistry registry;
  private final Tags tags;
  private final Supplier<T> source;
  private final BooleanSupplier isPresent;
  private final List<Meter> registered = new ArrayList<>();

  /** A gauge has no value while its source is not present. A counter keeps its last. */
  Meters(MeterRegistry registry, Tags tags, Supplier<T> source, BooleanSupplier isPresent) {
    this.registry = registry;
    this.tags = tags;
    this.source = source;
    this.isPresent = isPresent;
  }

  void gauge(
      String name,
      @Nullable String unit,
      String description,
      ToDoubleFunction<T> figure,
      String... more) {
    register(() ->
        Gauge.builder(
                name,
                () -> isPresent.getAsBoolean() ? figure.applyAsDouble(source.get()) : Double.NaN)
            .baseUnit(unit)
            .description(description)
            .tags(tags.and(more))
            .register(registry));
  }

  void timeGauge(String name, String description, Function<T, Duration> figure, String... more) {
    register(() ->
        TimeGauge.builder(
                name,
                () ->
                    isPresent.getAsBoolean()
                        ? (double) figure.apply(source.get()).toNanos()
                        : Double.NaN,
                TimeUnit.NANOSECONDS)
            .description(description)
            .tags(tags.and(more))
            .register(registry));
  }

  void counter(
      String name,
      @Nullable String unit,
      String description,
      ToDoubleFunction<T> figure,
      String... more) {
    // The meter holds its object weakly and its function strongly, so the function has the source.
    register(() ->
        FunctionCounter.builder(name, this, _ -> figure.applyAsDouble(source.get()))
            .baseUnit(unit)
            .description(description)
            .tags(tags.and(more))
            .register(registry));
  }

  void timer(
      String name,
      String description,
      ToLongFunction<T> count,
      Function<T, Duration> total,
      String... more) {
    register(() ->
        FunctionTimer.builder(
                name,
                this,
                _ -> count.applyAsLong(source.get()),
                _ -> (double) total.apply(source.get()).toNanos(),
                TimeUnit.NANOSECONDS)
            .description(description)
            .tags(tags.and(more))
            .register(registry));
  }

  void remove() {
    registered.forEach(registry::remove);
    registered.clear();
  }

  private void register(Supplier<Meter> registration) {
    registered.add(registration.get());
  }
}
