package dev.varve.streams;

import static dev.varve.streams.Task.CHANGELOG;
import static dev.varve.streams.Task.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.internals.ProcessorRecordContext;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.test.InternalMockProcessorContext;
import org.apache.kafka.test.StreamsTestUtils;

/** A task's folder and configuration, in which stores can be opened, crashed and opened again. */
final class Task implements AutoCloseable {
  static final TopicPartition CHANGELOG = new TopicPartition("changelog", 0);
  static final Map<String, Object> EXACTLY_ONCE = Map.of("processing.guarantee", "exactly_once_v2");
  static final Map<String, Object> TRANSACTIONAL =
      Map.of("processing.guarantee", "exactly_once_v2", "enable.transactional.statestores", "true");

  final Path folder;
  final InternalMockProcessorContext<?, ?> context;

  private final Map<String, ?> settings;
  private final List<StateStore> stores = new ArrayList<>();

  Task(Path folder, Map<String, ?> settings) {
    this.folder = folder;
    this.settings = settings;
    Properties config = StreamsTestUtils.getStreamsConfig();
    config.put(StreamsConfig.STATE_DIR_CONFIG, folder.toString());
    config.putAll(settings);
    context = new InternalMockProcessorContext<>(folder.toFile(), new StreamsConfig(config));
  }

  <S extends StateStore> S open(S store) {
    store.init(context, store);
    stores.add(store);
    return store;
  }

  /** Gives the store of this name a changelog. */
  Task logging(String store) {
    context.addChangelogForStore(store, CHANGELOG.topic());
    return this;
  }

  /** Makes the writes that follow those of a record at this offset of the topic "in". */
  void at(long offset) {
    context.setRecordContext(new ProcessorRecordContext(0, offset, 0, "in", new RecordHeaders()));
  }

  /** The task as a killed process would leave it. Its stores must be idle. */
  Task crashedCopy(Path target) throws IOException {
    copy(folder, target);
    return new Task(target, settings);
  }

  @Override
  public void close() {
    stores.forEach(StateStore::close);
  }

  static void copy(Path folder, Path target) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.toList()) {
        Files.copy(file, target.resolve(folder.relativize(file)));
      }
    }
  }

  /** Windows of a second, as the DSL asks for them to emit on close. Sliding ones get an index. */
  static WindowBytesStoreSupplier onClose(Duration retention, boolean isSliding) {
    return new VarveDslStoreSuppliers()
        .windowStore(
            new DslWindowParams(
                "store",
                retention,
                Duration.ofSeconds(1),
                false,
                EmitStrategy.onWindowClose(),
                isSliding,
                DslStoreFormat.TIMESTAMPED));
  }

  static Bytes key(String text) {
    return Bytes.wrap(bytes(text));
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  static List<String> valuesOf(KeyValueIterator<?, byte[]> rows) {
    try (rows) {
      List<String> values = new ArrayList<>();
      rows.forEachRemaining(row -> values.add(new String(row.value, UTF_8)));
      return values;
    }
  }
}
