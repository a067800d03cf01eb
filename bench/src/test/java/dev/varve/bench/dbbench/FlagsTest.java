package dev.varve.bench.dbbench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.engine.VarveOptions;
import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FlagsTest {
  @Test
  void everySpellingOfGflagsIsTaken() {
    Flags flags =
        parse(
            "-num 0x10 --value-size=010 --threads 2 --threads=3 --reads=-1 --compression_ratio .25");
    assertThat(flags.integer("num", 0)).isEqualTo(16);
    assertThat(flags.integer("value_size", 0)).isEqualTo(10);
    assertThat(flags.integer("threads", 0)).isEqualTo(3);
    assertThat(flags.integer("reads", 0)).isEqualTo(-1);
    assertThat(flags.decimal("compression_ratio", 0)).isEqualTo(0.25);
    for (String on :
        List.of("--sync", "-sync=1", "--sync=TRUE", "--sync=t", "--nosync --sync=yes")) {
      assertThat(parse(on).isOn("sync", false)).as(on).isTrue();
    }
    for (String off :
        List.of("--nosync", "--sync=0", "--sync=false", "--sync=f", "--sync --sync=no")) {
      assertThat(parse(off).isOn("sync", true)).as(off).isFalse();
    }
  }

  @Test
  void whatNobodyAsksForIsListedOnce() {
    Flags flags =
        parse("--open_files=1 --later=3 --num=5 --open_files=2 --undefok=later,num --sync 0");
    assertThat(flags.integer("num", 0)).isEqualTo(5);
    assertThat(flags.unused()).containsExactly("--open_files", "--sync", "0");
  }

  @ParameterizedTest
  @CsvSource({
    "--later=1, 'later'",
    "--nonum, 'nonum'",
    "--num=1e6, illegal value",
    "--num=, illegal value",
    "--sync=2, illegal value",
    "--open_files=many, illegal value",
    "--compression_ratio=half, illegal value",
    "--num, missing its argument"
  })
  void aBadFlagIsNamed(String line, String cause) {
    assertThatThrownBy(() -> parse(line))
        .isInstanceOf(BenchException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void flagsWithAnEquivalentReachTheSettings() {
    List<String> notes = new ArrayList<>();
    Flags flags =
        parse(
            "--cache_size=104857600 --write_buffer_size=1048576 --max_write_buffer_number=8 --block_size=4096"
                + " --bloom_bits=14 --block_align --verify_checksum=0 --cache_index_and_filter_blocks"
                + " --use_direct_reads --compression_type=zstd --max_bytes_for_level_multiplier=8"
                + " --compaction_readahead_size=2097152 --target_file_size_base=65536 --enable_blob_files --sync");

    EngineSettings settings = new StoreFlags(EngineKind.VARVE, flags, notes::add).settings(400);

    Tuning tuning = VarveOptions.tuning(settings);
    assertThat(flags.unused()).isEmpty();
    assertThat(settings.memoryBytes()).isEqualTo(108 << 20);
    assertThat(
            List.of(tuning.blockBytes(), tuning.filterBitsPerKey(), tuning.compactionReadBytes()))
        .containsExactly(4096, 14, 256 << 10);
    assertThat(List.of(tuning.writeBufferBytes(), tuning.tableBytes()))
        .containsExactly(1L << 20, 65536L);
    assertThat(List.of(tuning.alignsBlocks(), tuning.verifiesChecksums(), tuning.pinsMetadata()))
        .containsExactly(true, false, false);
    assertThat(List.of(settings.readMode(), settings.compression(), settings.durability()))
        .containsExactly(ReadMode.DIRECT, Compression.ZSTD, Durability.POWER_LOSS);
    assertThat(settings.layout()).isEqualTo("T4,L8+,L8");
    assertThat(settings.separation()).isNotNull();
    assertThat(notes).singleElement().asString().contains("--compaction_readahead_size is 262144");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--block_size=%d",
        "--bloom_bits=%d",
        "--cache_size=%d",
        "--compaction_readahead_size=%d",
        "--compaction_style=1 --universal_max_size_amplification_percent=%d",
        "--level0_file_num_compaction_trigger=%d",
        "--max_write_buffer_number=%d --write_buffer_size=4294967296 --cache_size=0",
        "--prefix_size=%d",
        "--target_file_size_base=%d",
        "--write_buffer_size=%d"
      })
  void aSizeBeyondVarvesRangeIsMovedIntoIt(String line) {
    List<String> notes = new ArrayList<>();
    EngineSettings least =
        new StoreFlags(EngineKind.VARVE, parse(line.formatted(1)), _ -> {}).settings(400);
    EngineSettings most =
        new StoreFlags(EngineKind.VARVE, parse(line.formatted(Long.MAX_VALUE)), notes::add)
            .settings(400);

    assertThat(notes).singleElement().asString().contains("the nearest to " + Long.MAX_VALUE);
    assertThat(List.of(least, most))
        .allSatisfy(
            settings -> assertThatCode(() -> VarveOptions.of(settings)).doesNotThrowAnyException());
  }

  private static Flags parse(String line) {
    return new Flags(List.of(line.split(" ")));
  }
}
