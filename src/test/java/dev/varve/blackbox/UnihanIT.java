package dev.varve.blackbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real data: the Unihan database, from Debian's unicode-data package. */
class UnihanIT {
  private static final Path UNICODE_DATA = Path.of("/usr/share/unicode");

  /** As of Unicode 15. Later versions have more. */
  private static final int RECORDS = 1_437_651;

  @TempDir Path folder;

  @Test
  void everyRecordLoadsInASmallHeapAndScansBackInByteOrder() throws Exception {
    assumeTrue(
        Files.exists(UNICODE_DATA.resolve("Unihan_Readings.txt.bz2")),
        "the unicode-data package is not installed");
    Path input = unpack(folder.resolve("unihan.txt"));
    Cli varve = new Cli(folder).with("JAVA_OPTS", "-Xmx128m").with("LC_ALL", "C");

    Cli.Result load =
        varve.run("load", "db", "unihan.txt", "--key-columns", "1,2", "--comment", "#");
    load.succeeds();
    assertThat(load.err()).contains("read 1,000,000 rows");
    varve.shell("\"$VARVE\" scan db > scanned.txt").prints("");

    List<String> expected = expectedRows(input);
    List<String> scanned = Files.readAllLines(folder.resolve("scanned.txt"), ISO_8859_1);
    assertThat(expected.size()).isGreaterThanOrEqualTo(RECORDS);
    assertThat(scanned.size()).isEqualTo(expected.size());
    for (int row = 0; row < expected.size(); row++) {
      assertThat(scanned.get(row)).isEqualTo(expected.get(row));
    }
    varve.run("verify", "db").prints("ok\n");
  }

  /** In Latin-1 a character is a byte, and the tab after a key sorts before any longer key. */
  private static List<String> expectedRows(Path input) throws IOException {
    try (Stream<String> lines = Files.lines(input, ISO_8859_1)) {
      return lines
          .filter(line -> !line.isEmpty() && !line.startsWith("#"))
          .sorted()
          .map(line -> line.split("\t", 3))
          .map(fields -> fields[0] + "\t" + fields[1] + " ==> " + fields[2])
          .toList();
    }
  }

  private static Path unpack(Path target) throws IOException {
    try (OutputStream output = Files.newOutputStream(target);
        DirectoryStream<Path> parts = Files.newDirectoryStream(UNICODE_DATA, "Unihan_*.txt.bz2")) {
      for (Path part : parts) {
        try (InputStream text =
            new BZip2CompressorInputStream(new BufferedInputStream(Files.newInputStream(part)))) {
          text.transferTo(output);
        }
      }
    }
    return target;
  }
}
