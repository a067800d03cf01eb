package dev.varve.bench.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.bench.report.Figure;
import dev.varve.bench.report.MadeUpRun;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ForestDbSuiteTest {
  /** The kernel charges a process for the whole of a piece of the page cache that it dirties. */
  @Test
  void whatIsWrittenIsWhatTheDeviceSaw() {
    MadeUpRun run = new MadeUpRun("inline");
    run.step("varve", "ows.1", 1).with("per_op.process_write_bytes", 16_000);
    run.with("per_op.device_write_bytes", 5000);
    run.step("rocksdb", "ows.1", 1).with("per_op.process_write_bytes", 4000);
    Sheet sheet = new Sheet(run.results(), "");

    new ForestDbSuite().addFindings(sheet);

    Map<String, Figure> figures = sheet.findings().getFirst().figures();
    assertThat(figures.get("varve").value()).isEqualTo(5);
    assertThat(figures).doesNotContainKey("rocksdb");
  }
}
