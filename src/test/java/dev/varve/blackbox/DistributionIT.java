package dev.varve.blackbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DistributionIT {
  @TempDir Path folder;

  @Test
  void helpNamesEveryCommandAndTheExitCodes() throws Exception {
    Cli varve = new Cli(folder);
    assertThat(varve.run("--help").succeeds())
        .contains("bench", "put", "get", "scan", "load", "stats", "verify", "Exit codes");
    assertThat(varve.run("load", "--help").succeeds()).contains("--key-columns", "Examples");
    assertThat(varve.run("--version").succeeds()).matches("varve \\d+\\.\\d+\\.\\d+\\S*\n");
    varve.run("db_bench", "-V").prints(varve.run("db_bench", "--version").succeeds());
    varve.run("db_bench", "-h").prints(varve.run("db_bench", "--help").succeeds());
    varve.run().failsWith(2, "subcommand", "--help");
  }

  @Test
  void bashCompletesCommandsAndOptions() throws Exception {
    Files.writeString(
        folder.resolve("complete.bash"),
        """
        source <("$VARVE" completion)
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
        compopt() { :; } # Only readline may call the real one.
        _complete_varve
        echo "${COMPREPLY[@]}"
        """);
    new Cli(folder)
        .shell("bash complete.bash varve sal && bash complete.bash varve scan --rev")
        .prints("salvage\n--reverse\n");
  }

  @Test
  void aCopyRunsThroughAChainOfSymlinks() throws Exception {
    new Cli(folder, List.of())
        .with("DISTRIBUTION", Cli.DISTRIBUTION.toString())
        .shell(
            """
            set -e
            mkdir links work
            cp -R "$DISTRIBUTION" 'moved here'
            ln -s '../moved here/bin/varve' links/first
            ln -s "$PWD/links/first" links/second
            cd work
            ../links/second put db key value
            env -i JAVA_HOME="$JAVA_HOME" ../links/second get db key
            """)
        .prints("value\n");
    assertThat(folder.resolve("work/db")).isDirectory();
  }

  @Test
  void anOldJavaHomeIsPassedOver() throws Exception {
    new Cli(folder)
        .shell(
            """
            mkdir -p old/bin
            echo 'JAVA_VERSION="17.0.2"' > old/release
            printf '#!/bin/sh\\nexit 99\\n' > old/bin/java
            chmod +x old/bin/java
            PATH="$JAVA_HOME/bin:$PATH" JAVA_HOME="$PWD/old" "$VARVE" --version
            """)
        .succeeds();
  }

  @Test
  void aCheckoutThatFailsToBuildDoesNotLookLikeAnAbsentKey() throws Exception {
    Cli.Result result =
        new Cli(folder)
            .with("CHECKOUT", Cli.CHECKOUT.toString())
            .shell(
                """
                mkdir bin checkout
                cp -R "$CHECKOUT/varve" "$CHECKOUT/scripts" checkout
                printf '#!/bin/sh\\nexit 1\\n' > bin/mvn
                chmod +x bin/mvn
                PATH="$PWD/bin:$PATH" checkout/varve get db key
                """);

    assertThat(result.err()).contains("the build failed");
    assertThat(result.exitCode()).isEqualTo(4);
  }

  @Test
  void javaOptsReachTheJvm() throws Exception {
    Cli varve = new Cli(folder).with("JAVA_OPTS", "-Xmx128m -XshowSettings:vm");
    assertThat(varve.run("--version").err()).contains("Max. Heap Size: 128.00M");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--enable-native-access=ALL-UNNAMED -cp engine/\\*",
        "--enable-native-access=dev.varve.io,org.lz4.java,com.github.luben.zstd_jni -p engine --add-modules dev.varve"
      })
  void theReadmeExampleRunsOnTheEnginesJarsAloneWithNoWarning(String options) throws Exception {
    Matcher example =
        Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(Cli.CHECKOUT.resolve("README.md")));
    assertThat(example.find()).as("the README has a Java example").isTrue();
    Files.writeString(folder.resolve("Example.java"), example.group(1));

    Cli.Result result =
        new Cli(folder)
            .with("LIB", Cli.DISTRIBUTION.resolve("lib").toString())
            .shell(
                """
                mkdir engine
                cp "$LIB"/varve-engine* "$LIB"/varve-io-native* "$LIB"/lz4-java* "$LIB"/zstd-jni* engine
                "$JAVA_HOME/bin/java" -Djava.io.tmpdir="$PWD" %s Example.java
                """
                    .formatted(options));

    result.prints("{2=Person[name=Ada, born=1815]}\n");
    assertThat(result.err()).isEmpty();
  }

  @Test
  void theEnginesOwnJarsAreSmall() throws Exception {
    try (Stream<Path> jars = Files.list(Cli.DISTRIBUTION.resolve("lib"))) {
      List<Path> own =
          jars.filter(it -> it.getFileName().toString().matches("varve-(engine|io-native)-.*"))
              .toList();
      assertThat(own).hasSize(2);
      assertThat(own.stream().mapToLong(it -> it.toFile().length()).sum()).isLessThan(1_500_000);
    }
  }
}
