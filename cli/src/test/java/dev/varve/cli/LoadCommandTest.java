package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Entry;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.Options;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a load stores, and what it says of that. */
class LoadCommandTest {
  private static final String FUTURE = "2999-01-01T00:00:00.001Z";

  @TempDir Path folder;

  @Test
  void itCountsWhatIsStoredAndNamesTheFirstRepeatInAnyFile() throws IOException {
    String said = load(0, file("1.csv", "a,1\nm,2\nz,3\n"), file("2.csv", "b,4\nm,5\na,6\nm,7\n"));

    assertThat(said).contains("loaded 4 rows", "3 rows", "\"m\"", "2.csv, line 2");
    assertThat(stored()).containsExactly("a=6", "b=4", "m=7", "z=3");
  }

  @Test
  void aRowThatTheStoreHadIsNoRepeat() throws IOException {
    load(0, file("1.csv", "b,1\na,2\n"));
    assertThat(load(0, file("2.csv", "b,3\na,4\n"))).isEqualToIgnoringNewLines("loaded 2 rows");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 200, 399})
  void rowsInAnyOrderAreCountedAsAMapWould(int ascending) throws IOException {
    RandomGenerator random = new SplittableRandom(ascending);
    Map<String, String> model = new TreeMap<>();
    StringBuilder text = new StringBuilder();
    String firstRepeat = null;
    for (int line = 1; line <= 400; line++) {
      String key = "k" + (1000 + (line <= ascending ? line : 1 + random.nextInt(399)));
      text.append(key + "," + line + "\n");
      if (model.put(key, key + "=" + line) != null && firstRepeat == null) {
        firstRepeat = "line " + line + ": the key \"" + key + "\"";
      }
    }

    assertThat(load(0, file("in.csv", text.toString())))
        .contains("loaded " + model.size() + " rows", firstRepeat);
    assertThat(stored()).containsExactlyElementsOf(model.values());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void expiryIsKeptAndAnExpiredRowStillReplacesAnOlderOne(boolean inOrder) throws IOException {
    load(0, file("old.csv", "b,old\nc,old\n"));
    List<String> rows =
        List.of(
            "a ==> 1\na expires at " + FUTURE + "\n",
            "b ==> 2\nb expires at 1969-01-01T00:00:00Z\n",
            "c ==> 3\nc expires at -1000000000-01-01T00:00:00Z\n",
            "d ==> 4\n");
    String dump = String.join("", inOrder ? rows : rows.reversed()) + "Keys in range: 4\n";

    assertThat(load(0, file("dump", dump), "--format", "ldb"))
        .contains("loaded 2 rows", "2 rows had expired")
        .doesNotContain("repeated");
    assertThat(stored()).containsExactly("a=1 until " + FUTURE, "d=4");
  }

  @Test
  void theLaterRowOfAKeyDecidesItsExpiry() throws IOException {
    String first =
        "a ==> 1\na expires at 2001-01-01T00:00:00Z\nb ==> 1\nb expires at %s\nc ==> 1\n";
    String second = "a ==> 2\nb ==> 2\nc ==> 2\nc expires at %s\n";
    String dumps = first + "Keys in range: 3\n" + second + "Keys in range: 3\n";

    assertThat(load(0, file("dumps", dumps.replace("%s", FUTURE)), "--format", "ldb"))
        .contains("loaded 3 rows", "line 7: the key \"a\"")
        .doesNotContain("expired");
    assertThat(stored()).containsExactly("a=2", "b=2", "c=2 until " + FUTURE);
  }

  @Test
  void aStoreWhoseTimeStandsStillJudgesExpiryByThatTime() throws IOException {
    InstantSource past = InstantSource.fixed(Instant.parse("2001-01-01T00:00:00Z"));
    try (Store store = Store.open(store(), Options.defaults().withClock(past))) {
      store.keyspace("default").put(new byte[] {'z'}, new byte[] {'9'});
    }
    String dump = "a ==> 1\na expires at 2002-01-01T00:00:00Z\nKeys in range: 1\n";

    assertThat(load(0, file("dump", dump), "--format", "ldb"))
        .isEqualToIgnoringNewLines("loaded 1 row");
    assertThat(stored()).containsExactly("a=1 until 2002-01-01T00:00:00Z", "z=9");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a ==> 1\n", "a ==> 1\nKeys in range: 2\n"})
  void aDumpWithoutItsCountLoadsNothing(String dump) throws IOException {
    String whole = file("whole", "b ==> 1\nKeys in range: 1\n");
    assertThat(load(2, whole, file("cut", dump), "--format", "ldb")).contains("cut");
    assertThat(store()).doesNotExist();
  }

  @Test
  void inputWithNothingInItIsAFailedExport() throws IOException {
    String empty = file("empty.csv", "\n");
    assertThat(load(2, empty)).contains("empty.csv", "no rows");
    assertThat(store()).doesNotExist();

    assertThat(load(0, file("names.csv", "k,v\n"), "--header")).contains("loaded 0 rows");
    assertThat(load(0, file("dump", "Keys in range: 0\n"), "--format", "ldb"))
        .contains("loaded 0 rows");
    assertThat(load(0, empty, file("in.csv", "a,1\n")))
        .contains("warning", "empty.csv", "loaded 1 row");
  }

  private Path store() {
    return folder.resolve("db");
  }

  private String file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  /** Returns standard error. */
  private String load(int exitCode, String... arguments) {
    List<String> line = new ArrayList<>(List.of("load", store().toString()));
    line.addAll(List.of(arguments));
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    PrintStream original = System.err;
    System.setErr(new PrintStream(said, true, UTF_8));
    try {
      int code = Varve.run(List.of(LoadCommand.class), line.toArray(String[]::new));
      assertThat(code).as(said.toString(UTF_8)).isEqualTo(exitCode);
    } finally {
      System.setErr(original);
    }
    return said.toString(UTF_8);
  }

  private List<String> stored() {
    try (Store store = Store.open(store(), Options.defaults().readOnly())) {
      return store
          .keyspace("default")
          .scan(Range.all(), rows -> rows.map(LoadCommandTest::describe).toList());
    }
  }

  private static String describe(Entry row) {
    return new String(row.key(), UTF_8)
        + "="
        + new String(row.value(), UTF_8)
        + row.expiresAt().map(time -> " until " + time).orElse("");
  }
}
