package dev.varve.bench.dbbench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.Engine;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.engine.StoreSetUp;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reads back from RocksDB what the flags have set. */
class RocksDbFlagsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --block_size=262144                        | block_size                         | 262144
          --block_size=262144 --cache_type=lru_cache | block_size                         | 262144
          --bloom_bits=40                            | filter_policy                      | 40
          --write_buffer_size=8589934592             | write_buffer_size                  | 8589934592
          --compaction_readahead_size=2097152        | compaction_readahead_size          | 2097152
          --level0_file_num_compaction_trigger=1000  | level0_file_num_compaction_trigger | 1000
          --max_bytes_for_level_multiplier=2000      | max_bytes_for_level_multiplier     | 2000
          --max_background_jobs=17                   | max_background_jobs                | 17
          --max_background_jobs=17                   | max_background_compactions         | -1
          --compression_type=snappy                  | compression                        | kSnappyCompression
          --compression_type=zlib --min_level_to_compress=1 | compression_per_level       | kNoCompression:kZlib
          --compaction_style=2                       | compaction_style                   | FIFO
          --compaction_style=1 --universal_max_size_amplification_percent=300 | compaction_options_universal | max_size_amplification_percent=300;
          --universal_min_merge_width=0              | compaction_options_universal       | min_merge_width=2;
          --memtablerep=vector                       | memtable_factory                   | Vector
          --memtablerep=prefix_hash --prefix_size=4  | memtable_factory                   | HashSkipList
          --open_files=500                           | max_open_files                     | 500
          --partition_index_and_filters              | partition_filters                  | true
          --prepopulate_block_cache=1                | prepopulate_block_cache            | kFlushOnly
          --cache_size=0                             | no_block_cache                     | true
          --enable_blob_files --min_blob_size=8      | min_blob_size                      | 8
          """)
  void aValueArrivesAsItWasGiven(String line, String option, String value) {
    assertThat(open(line).options().get(option)).contains(value);
  }

  @Test
  void theCacheHasTheShapeThatWasAskedFor() {
    open("--cache_size=3000000 --cache_numshardbits=3 --cache_high_pri_pool_ratio=0.25");

    assertThat(folder.resolve("LOG"))
        .content()
        .contains(
            "LRUCache", "capacity : 3000000", "num_shard_bits : 3", "high_pri_pool_ratio: 0.250");
  }

  @Test
  void rocksDbKnowsEveryOptionOfTheTable() {
    Map<String, String> values =
        Map.of("format_version", "5", "num_levels", "7", "max_bytes_for_level_multiplier", "8");
    List<String> line = new ArrayList<>();
    for (String entry : Flags.resource("rocksdb").getProperty("options").split("\\s+", -1)) {
      String flag = entry.replaceFirst("=.*", "");
      boolean excludesOthers =
          flag.matches(
              "inplace_update_support|unordered_write|mmap_write|memtable_bloom.*|pre.*seconds|persist.*");
      line.add("--" + flag + "=" + values.getOrDefault(flag, excludesOthers ? "0" : "1"));
    }

    assertThat(open(String.join(" ", line)).leftOut()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "--memtablerep=heap, --memtablerep",
    "--cache_type=mine, --cache_type",
    "--compaction_pri=9, --compaction_pri must be from 0 to 4",
    "--wal_compression=rar, --wal_compression",
    "--num_levels=99999999999, num_levels"
  })
  void aBadValueIsNamed(String line, String cause) {
    assertThatThrownBy(() -> open(line))
        .isInstanceOf(BenchException.class)
        .hasMessageContaining(cause);
  }

  private StoreSetUp open(String line) {
    Flags flags = new Flags(List.of(line.split(" ")));
    List<String> notes = new ArrayList<>();
    EngineSettings settings = new StoreFlags(EngineKind.ROCKSDB, flags, notes::add).settings(100);
    assertThat(flags.unused()).isEmpty();
    assertThat(notes).isEmpty();
    try (Engine engine = EngineKind.ROCKSDB.open(folder, settings)) {
      return engine.setUp();
    }
  }
}
