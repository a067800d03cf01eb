package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.error.StoreException;
import dev.varve.internal.block.Codecs;
import dev.varve.internal.version.TableInfo;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Tuning;
import dev.varve.spi.Merger;
import dev.varve.testing.Seeds;
import dev.varve.testing.Variety;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A keyspace keeps its options until it is given others. */
class RecordedOptionsTest extends Scenario {
  private static final KeyspaceOptions ARCHIVE =
      KeyspaceOptions.defaults().withCompression(Compression.ZSTD).withLayout(Layout.leveled());

  @Test
  void aForgetfulOpenWritesWithTheRecordedCodec() {
    open(options.withKeyspace(ROWS, ARCHIVE));
    open(options);

    fill(1000, 100);
    rows.compact(Range.all());

    assertThat(rows.options()).isEqualTo(ARCHIVE);
    assertThat(codecs()).containsOnly(Codecs.ZSTD);
    assertThat(
            open(store.checkpoint(folder.resolve("copy")).directory(), options)
                .keyspace(ROWS)
                .options())
        .isEqualTo(ARCHIVE);
  }

  @Test
  void thoseThatAreGivenWinAndTheMergerStays() {
    open(options.withKeyspace(ROWS, ARCHIVE.withMerger(Merger.append())));
    open(options.withKeyspace(ROWS, KeyspaceOptions.defaults()));
    open(options);

    assertThat(rows.options()).isEqualTo(KeyspaceOptions.defaults().withMerger(Merger.append()));
    assertThatThrownBy(() -> store.keyspace(ROWS, ARCHIVE.withMerger(Merger.longSum())))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("uses the merger varve.append");
    assertThat(rows.options().compression()).isEqualTo(Compression.LZ4);
  }

  @Test
  void aChangeWhileOpenAppliesAtOnceAndOutlastsThoseOfTheOpen() {
    open(
        options.withKeyspace(
            ROWS, KeyspaceOptions.parse("compression=none automatic-compaction=false")));
    for (int flush = 0; flush < 8; flush++) {
      fill(100, 100);
      store.flush();
    }
    assertThat(rows.stats().needsAttention())
        .singleElement()
        .asString()
        .contains("automatic compaction");

    assertThat(store.keyspace(ROWS, ARCHIVE)).isSameAs(rows);
    store.awaitCompaction();

    assertThat(codecs()).containsOnly(Codecs.ZSTD);
    assertThat(rows.stats().needsAttention()).isEmpty();
    fill(20_000, 100); // So that the close flushes, which records the options again.
    open(options);
    assertThat(rows.options()).isEqualTo(ARCHIVE);
  }

  @Test
  void aMistypedMergerIsNotRecorded() {
    open(options.withKeyspace(ROWS, KeyspaceOptions.parse("merger=longSum")));
    store.keyspace("other", KeyspaceOptions.parse("merger=longSum"));
    KeyspaceOptions summing = KeyspaceOptions.defaults().withMerger(Merger.longSum());

    assertThat(store.keyspace("other", summing).options()).isEqualTo(summing);
    open(options.withKeyspace(ROWS, summing));
    assertThat(rows.options()).isEqualTo(summing);
  }

  @Test
  void aMergerOfTheApplicationIsKnownByNameAndCanBeGivenLater() {
    Merger last =
        new Merger() {
          @Override
          public String name() {
            return "my merger=100%";
          }

          @Override
          public byte[] merge(byte[] key, byte[] base, List<byte[]> operands) {
            return operands.getLast();
          }
        };
    open(options);
    store.keyspace(ROWS, ARCHIVE.withMerger(last)).merge(key(1), key(2));
    open(options);

    assertThat(rows.options())
        .isEqualTo(ARCHIVE.withMerger(last))
        .isEqualTo(KeyspaceOptions.parse(rows.options().toString()));
    assertThatIllegalStateException()
        .isThrownBy(() -> rows.get(key(1)))
        .withMessageContaining(last.name());
    store.keyspace(ROWS, ARCHIVE.withMerger(last));
    store.keyspace(ROWS, KeyspaceOptions.defaults());
    assertThat(rows.get(key(1))).isEqualTo(key(2));
  }

  @Test
  void theTextReadsBackAndHasEverySetting() throws ReflectiveOperationException {
    assertThat(ARCHIVE)
        .hasToString("compression=zstd layout=leveled")
        .isEqualTo(KeyspaceOptions.parse(" Layout=Leveled\tCOMPRESSION=ZSTD\r\n"));
    Seeds.forEach(
        200,
        0.01,
        seed -> {
          Variety variety = new Variety(new Random(seed));
          KeyspaceOptions drawn = variety.keyspace(64, 1000).withTuning(Tuning.defaults());
          assertThat(KeyspaceOptions.parse(drawn.toString()))
              .usingRecursiveComparison()
              .ignoringAllOverriddenEquals()
              .isEqualTo(drawn);
        });
    for (Method knob : Tuning.class.getMethods()) {
      if (knob.getName().startsWith("with")) {
        boolean isFlag = knob.getParameterTypes()[0] == boolean.class;
        for (Object value :
            isFlag ? List.of(true, false) : List.of(knob.getName().contains("Bits") ? 7 : 5000)) {
          KeyspaceOptions tuned =
              ARCHIVE.withTuning((Tuning) knob.invoke(Tuning.defaults(), value));
          assertThat(KeyspaceOptions.parse(tuned.toString()))
              .as(knob.getName())
              .usingRecursiveComparison()
              .ignoringAllOverriddenEquals()
              .isEqualTo(tuned);
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "zstd, name=value",
    "codec=zstd, no option codec",
    "'compression=zstd,layout=leveled', spaces",
    "compression=gzip, 'none, lz4 or zstd'",
    "compression-level=high, cannot be",
    "compression-level=40, from 1 to 19",
    "layout=leveled layout=hybrid, twice",
    "garbage-threshold=0.5, needs min-separated-bytes",
    "aligned-blocks=yes, on or off"
  })
  void badTextIsRefusedWithItsCause(String text, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> KeyspaceOptions.parse(text))
        .withMessageContaining(cause);
  }

  @Test
  void aSwitchMayBeSpelledAsInTheDocs() {
    assertThat(KeyspaceOptions.parse("even-filters=on automatic-compaction=OFF"))
        .hasToString(
            KeyspaceOptions.parse("even-filters=true automatic-compaction=false").toString());
  }

  private List<Integer> codecs() {
    return Seams.engine(store).views.current().version().tables().map(TableInfo::codec).toList();
  }
}
