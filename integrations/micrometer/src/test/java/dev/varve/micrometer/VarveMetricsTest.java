package dev.varve.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VarveMetricsTest {
  private static final Tags TAGS = Tags.of("store", "orders");
  private static final byte[] KEY = {1, 2, 3};

  private final MockClock clock = new MockClock();
  private final MeterRegistry registry = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);

  @TempDir Path folder;
  private Store store;

  @BeforeEach
  void bind() {
    store = Store.open(folder);
    store.keyspace("rows").put(KEY, KEY);
    new VarveMetrics(store, TAGS).bindTo(registry);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void metersFollowTheStoreAndItsKeyspaces() {
    System.gc(); // Nothing but the registry has the binder.
    store.keyspace("later").get(KEY);
    store.dropKeyspace("rows");

    eventually(() -> {
      assertThat(
              registry.get("varve.written").tags(TAGS).tag("by", "user").functionCounter().count())
          .isEqualTo(6);
      assertThat(registry.get("varve.calls").tag("call", "get").functionTimer().count())
          .isEqualTo(1);
      assertThat(registry.find("varve.keyspace.gets").functionCounters())
          .extracting(it -> it.getId().getTag("keyspace") + " " + it.count())
          .containsExactly("later 1.0");
    });
  }

  @Test
  void percentilesForgetOldCalls() {
    store.keyspace("rows").get(KEY);
    TimeGauge longest =
        registry.get("varve.calls.percentile").tags("call", "get", "phi", "1").timeGauge();
    eventually(() -> assertThat(longest.value()).isPositive());

    eventually(() -> {
      clock.add(Duration.ofMinutes(1));
      assertThat(longest.value()).isZero();
    });
  }

  @Test
  void aClosedStoreBreaksNoScrapeAndItsSuccessorTakesOver() {
    store.close();

    eventually(() -> assertThat(registry.get("varve.open").gauge().value()).isZero());
    registry
        .getMeters()
        .forEach(meter ->
            meter
                .measure()
                .forEach(it -> assertThat(it.getValue()).matches(value -> !(value < 0))));
    assertThat(registry.get("varve.disk.used").gauge().value()).isNaN();
    assertThat(registry.get("varve.keyspace.writes").functionCounter().count()).isEqualTo(1);

    store = Store.open(folder);
    try (VarveMetrics metrics = new VarveMetrics(store, TAGS)) {
      metrics.bindTo(registry);
      assertThat(registry.get("varve.open").gauge().value()).isEqualTo(1);
    }
    assertThat(registry.getMeters()).isEmpty();
  }

  /** Prometheus refuses meters of one name whose tags differ in their keys. */
  @Test
  void namesKeepToMicrometersConventions() {
    Map<String, Set<List<String>>> tagKeys = new TreeMap<>();
    for (Meter meter : registry.getMeters()) {
      Meter.Id id = meter.getId();
      assertThat(id.getName())
          .matches("varve(\\.[a-z]+)+")
          .doesNotEndWith("bytes")
          .doesNotEndWith("total")
          .doesNotEndWith("count");
      assertThat(id.getDescription()).isNotBlank();
      assertThat(id.getTag("store")).isEqualTo("orders");
      tagKeys
          .computeIfAbsent(id.getName(), _ -> new HashSet<>())
          .add(id.getTags().stream().map(Tag::getKey).toList());
    }
    assertThat(tagKeys.values())
        .hasSizeGreaterThan(40)
        .allSatisfy(keys -> assertThat(keys).hasSize(1));
  }

  @Test
  void theManualNamesOnlyMetersThatExist() throws IOException {
    String manual = Files.readString(Path.of("../../docs/guide/operating.md"));
    String alerts =
        manual.substring(
            manual.indexOf("## What to alert on"), manual.indexOf("## Why it is slow"));

    assertThat(
            Pattern.compile("`(varve\\.[a-z.]+)`").matcher(alerts).results().map(it -> it.group(1)))
        .isNotEmpty()
        .isSubsetOf(registry.getMeters().stream().map(it -> it.getId().getName()).toList());
  }

  /** One reading serves the meters for a moment. The deadline only turns a hang into a failure. */
  private static void eventually(Runnable assertions) {
    for (long start = System.nanoTime(); ; LockSupport.parkNanos(1_000_000)) {
      try {
        assertions.run();
        return;
      } catch (AssertionError notYet) {
        if (System.nanoTime() - start > Duration.ofMinutes(1).toNanos()) {
          throw notYet;
        }
      }
    }
  }
}
