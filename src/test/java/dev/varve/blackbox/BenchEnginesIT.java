package dev.varve.blackbox;

import static dev.varve.blackbox.BenchRun.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.h2.mvstore.MVStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Engines and versions from outside the distribution. */
class BenchEnginesIT {
  private static final String CONFIG = "cached-buffered-lz4";

  @TempDir Path folder;

  @Test
  void versionsRunSideBySideWithTheOptionsThatEachHas() throws Exception {
    Path lib = Files.createDirectories(folder.resolve("other/lib"));
    for (File jar :
        Cli.DISTRIBUTION
            .resolve("lib")
            .toFile()
            .listFiles((_, name) -> name.matches("(varve|lz4|zstd)-.*"))) {
      Files.copy(
          jar.toPath(), lib.resolve(jar.getName().replaceFirst("(?<=varve-engine-).*", "7.7.jar")));
    }

    BenchRun run =
        BenchRun.of(
            new Cli(folder),
            folder,
            "--engines rocksdb@10.1.3,rocksdb,varve,varve@other --steps readrandom --keys 300 --duration 30ms --dir d"
                + " --option rocksdb:block_size=4096 --option varve@other:layout=leveled");

    assertThat(run.out())
        .containsPattern("rocksdb@10.1.3 .*version: 10.1.3\n.*left out: .*index_block_search_type")
        .containsPattern(
            "varve@other .*version: 7.7.*\n +layout: leveled.*\n +option: layout=leveled")
        .containsPattern("relative QPS +rocksdb +varve@other\nover +rocksdb@10.1.3 +varve\n");
    assertThat(run.list("stores"))
        .filteredOn(it -> text(it, "engine").startsWith("rocksdb"))
        .map(it -> text(it, "set_up.options.block_size"))
        .containsExactly("4096", "4096");
  }

  @Test
  void theManualsEngineForMvStoreBuildsOutsideTheCheckoutAndRuns() throws Exception {
    String page = Files.readString(Cli.CHECKOUT.resolve("docs/lab/extending.md"));
    Files.writeString(folder.resolve("MvStoreProvider.java"), block(page, "java"));
    Path h2 = Path.of(MVStore.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Files.copy(h2, folder.resolve("h2.jar"));
    new Cli(folder)
        .with("VARVE_HOME", Cli.DISTRIBUTION.toString())
        .shell("set -e; PATH=$JAVA_HOME/bin:$PATH\n" + block(page, "sh"))
        .succeeds();

    BenchRun run =
        BenchRun.of(
            new Cli(folder),
            folder,
            "--engine-path mvstore.jar --engine-path h2.jar --engines varve,mvstore --keys 500 --duration 15ms --dir d --option mvstore:keys_per_page=32");

    List<String> steps = new ArrayList<>(run.stepNames("varve", CONFIG));
    assertThat(steps.remove("flush_mt_l0")).isTrue();
    assertThat(run.stepNames("mvstore", CONFIG)).isEqualTo(steps);
    assertThat(run.list("ratios")).hasSameSizeAs(steps);
    assertThat(run.out()).containsPattern("sat out +mvstore cannot run flush_mt_l0");
    assertThat(run.list("stores"))
        .filteredOn(it -> text(it, "engine").equals("mvstore"))
        .map(it -> text(it, "set_up.options.keys_per_page"))
        .containsExactly("32");
  }

  @Test
  void aUsersNumberOfJobsReplacesTheLabsThreads() throws Exception {
    BenchRun run =
        BenchRun.of(
            new Cli(folder),
            folder,
            "--engines rocksdb --steps fillseq --keys 300 --dir d --option rocksdb:max_background_jobs=8");

    assertThat(run.out()).contains("compaction threads: 6");
  }

  @Test
  void eachPointOfASweepHasItsFindings() throws Exception {
    BenchRun run =
        BenchRun.of(
            new Cli(folder),
            folder,
            "forestdb --quick --engines varve --configs inline,separated-50 --steps rq.1 --keys 300 --duration 30ms --dir d --memory 16MiB,32MiB");

    assertThat(run.list("findings"))
        .map(it -> text(it, "config") + " " + text(it, "measure"))
        .containsExactly(
            "separated-50@16MiB rq.1: rate over inline",
            "separated-50@32MiB rq.1: rate over inline");
  }

  private static String block(String page, String language) {
    int start = page.indexOf("```" + language + "\n") + language.length() + 4;
    return page.substring(start, page.indexOf("```", start));
  }
}
