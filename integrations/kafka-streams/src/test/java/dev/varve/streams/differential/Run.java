package dev.varve.streams.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.streams.differential.Transcript.Channel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;

/** Plays a scenario on one engine. */
final class Run {
  private final Scenario scenario;
  private final Engine engine;
  private final Path folder;
  private final Topics topics = new Topics();
  private final Transcript transcript = new Transcript();
  private Driver driver;
  private int step;

  /** Whether headers were switched on at a restart. */
  private boolean hasUpgraded;

  private boolean comparesPositions = true;

  private Run(Scenario scenario, Engine engine, Path folder) {
    this.scenario = scenario;
    this.engine = engine;
    this.folder = folder;
  }

  /** An exception ends the transcript, as it would end the stream thread. */
  static Transcript of(Scenario scenario, Engine engine, Path folder) throws IOException {
    Run run = new Run(scenario, engine, folder);
    try {
      run.play();
    } catch (RuntimeException e) {
      run.fail(e);
    }
    return run.transcript;
  }

  private void play() throws IOException {
    start(scenario.settings());
    driver.restore(topics::read);
    for (; step < scenario.steps().size(); step++) {
      switch (scenario.steps().get(step)) {
        case Step.Input input -> send(input);
        case Step.Commit _ -> driver.commit();
        case Step.Query query -> query(query);
        case Step.Restart restart -> restart(restart);
      }
    }
    stop();
    try (Stream<Path> files = Files.walk(folder)) {
      List<String> names = files.map(it -> it.getFileName().toString()).toList();
      assertThat(Stream.of(Engine.values()).filter(it -> names.contains(it.ownFile)))
          .as("the engines that kept state")
          .containsExactly(engine);
    }
  }

  private void start(Settings settings) {
    Properties config = settings.config(engine);
    config.put("state.dir", folder.toString());
    driver =
        new Driver(
            scenario.shape().build(engine, settings, scenario.keys()), config, topics, this::note);
  }

  private void stop() {
    driver.settle();
    driver.close();
    driver = null;
  }

  private void restart(Step.Restart restart) throws IOException {
    hasUpgraded = restart.settings().headers() && !scenario.settings().headers();
    comparesPositions = !RocksDbFaults.spoilsPositionsAtRestart(scenario.shape(), hasUpgraded);
    driver.settle();
    // Here Kafka wipes a task if one of its stores has no offset.
    boolean wiped =
        restart.settings().guarantee() == Settings.Guarantee.EXACTLY_ONCE
            && driver.changelogs().stream().anyMatch(it -> topics.read(it.topic()).isEmpty());
    stop();
    boolean lost = wiped || restart.state() == Step.State.LOST;
    boolean rebuilt = engine == Engine.ROCKSDB && RocksDbFaults.losesRowsAt(restart);
    if (lost || rebuilt) {
      Utils.delete(folder.resolve("app", "0_0").toFile());
    }
    start(restart.settings());
    driver.restore(lost ? topics::read : rebuilt ? topics::readAsWritten : _ -> List.of());
  }

  private void send(Step.Input input) {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(
            input.topic(), 0, input.time(), Latin1.bytes(input.key()), Latin1.bytes(input.value()));
    if (step % 3 > 0) {
      record.headers().add("step", Latin1.bytes(Integer.toString(step)));
    }
    driver.send(record);
  }

  private void query(Step.Query query) {
    RandomGenerator random = new SplittableRandom(query.seed());
    driver
        .stores()
        .forEach((name, store) -> {
          // The buffer of an outer join takes the name of the join, and has keys of its own.
          if (!name.startsWith(Shape.QUERIED) || name.contains("shared")) {
            return;
          }
          Reads reads = new Reads(random, scenario.settings(), scenario.keys(), query.now());
          PositionBound bound = comparesPositions ? bound(random) : PositionBound.unbounded();
          for (IsolationLevel level : Isolation.LEVELS) {
            for (Read read : new Queries(store, level, reads, bound, comparesPositions).all()) {
              if (!hasUpgraded || !RocksDbFaults.missesRowsAfterUpgrade(scenario.shape(), read)) {
                transcript.add(step, Channel.QUERY, name + " " + level + " " + read.answer());
              }
            }
          }
        });
  }

  /** Mostly none, and otherwise an offset that the store may or may not have reached. */
  private PositionBound bound(RandomGenerator random) {
    long offset = Math.max(0, topics.read(Shape.LEFT).size() - random.nextInt(8));
    return random.nextInt(4) > 0
        ? PositionBound.unbounded()
        : PositionBound.at(Position.emptyPosition().withComponent(Shape.LEFT, 0, offset));
  }

  private void note(ProducerRecord<byte[], byte[]> record) {
    transcript.add(
        step,
        record.topic().endsWith("-changelog") ? Channel.CHANGELOG : Channel.OUTPUT,
        "%s %s=%s at %d %s"
            .formatted(
                record.topic(),
                Text.of(record.key()),
                Text.of(record.value()),
                record.timestamp(),
                Text.of(record.headers())));
  }

  private void fail(RuntimeException e) {
    Throwable cause = e;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    transcript.add(
        step, Channel.FAILURE, cause + " " + Stream.of(cause.getStackTrace()).limit(6).toList());
    if (driver != null) {
      driver.abandon();
    }
  }
}
