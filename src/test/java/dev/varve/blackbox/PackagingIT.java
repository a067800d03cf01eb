package dev.varve.blackbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.maven.plugins.shade.DefaultShader;
import org.apache.maven.plugins.shade.ShadeRequest;
import org.apache.maven.plugins.shade.relocation.Relocator;
import org.apache.maven.plugins.shade.relocation.SimpleRelocator;
import org.apache.maven.plugins.shade.resource.ManifestResourceTransformer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.loader.tools.Library;
import org.springframework.boot.loader.tools.LibraryScope;
import org.springframework.boot.loader.tools.Repackager;

/** An application that is built outside the checkout, from the engine's jars, runs in each form. */
class PackagingIT {
  private static final String APPLICATION =
      """
      package shop;

      import dev.varve.Store;
      import dev.varve.options.KeyspaceOptions;
      import dev.varve.typed.*;
      import java.nio.file.*;

      public class Main {
        record Order(String customer) {}

        public static void main(String[] args) throws Exception {
          for (String compression : new String[] {"lz4", "zstd"}) {
            try (Store store = Store.open(Path.of(compression))) {
              store.keyspace("orders", KeyspaceOptions.parse("compression=" + compression));
              var orders = StoreMap.open(store, "orders", Codec.longs(), Codec.tuple(Order.class));
              var index = orders.index("customer", Codec.strings(), Order::customer);
              for (long id = 0; id < 1000; id++) orders.put(id, new Order("ada"));
              store.flush();
              store.verify();
              IO.println(store.stats().fileSystem() + index.page(1, index.page(1).next().get()).rows());
            }
          }
          IO.println("native LZ4: " + Files.readString(Path.of("/proc/self/maps")).contains("liblz4-java"));
        }
      }
      """;

  private static final String OUTPUT =
      "linux{1=Order[customer=ada]}\n".repeat(2) + "native LZ4: true\n";

  @TempDir Path folder;
  private Cli shell;

  @BeforeEach
  void compile() throws Exception {
    assumeTrue(OS.LINUX.isCurrentOs());
    Files.writeString(folder.resolve("Main.java"), APPLICATION);
    Files.writeString(
        folder.resolve("module-info.java"),
        "module shop { requires dev.varve; opens shop to dev.varve; }");
    Files.writeString(folder.resolve("manifest"), "Enable-Native-Access: ALL-UNNAMED\n");
    shell =
        new Cli(folder)
            .with("LIB", Cli.DISTRIBUTION.resolve("lib").toString())
            .with("PATH", System.getProperty("java.home") + "/bin:" + System.getenv("PATH"));
    shell
        .shell(
            """
            set -e
            mkdir modules
            cp "$LIB"/varve-engine* "$LIB"/varve-io-native* "$LIB"/lz4-java* "$LIB"/zstd-jni* modules
            javac -p modules -d classes Main.java module-info.java
            jar --create --file modules/shop.jar --manifest manifest -C classes .
            """)
        .succeeds();
  }

  @Test
  void linkedAsTheManualSays() throws Exception {
    String page = Files.readString(Cli.CHECKOUT.resolve("docs/guide/getting-started.md"));
    shell
        .shell("set -e\n" + page.replaceAll("(?s).*## Packaging.*?```sh\n(.*?)```.*", "$1"))
        .prints(OUTPUT);
    assertThat(shell.shell("image/bin/java --list-modules | grep '^j'").succeeds())
        .startsWith("java.base@")
        .hasLineCount(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void shaded(boolean isRelocated) throws Exception {
    ManifestResourceTransformer manifest = new ManifestResourceTransformer();
    manifest.setMainClass("shop.Main");
    manifest.setManifestEntries(Map.of("Enable-Native-Access", "ALL-UNNAMED"));
    Relocator relocator = new SimpleRelocator("dev.varve", "shop.shaded.varve", null, null);
    ShadeRequest request = new ShadeRequest();
    request.setJars(new LinkedHashSet<>(jars()));
    request.setUberJar(folder.resolve("all.jar").toFile());
    request.setFilters(List.of());
    request.setRelocators(isRelocated ? List.of(relocator) : List.of());
    request.setResourceTransformers(List.of(manifest));
    new DefaultShader().shade(request);

    shell.shell("rm -r modules && java -jar all.jar").prints(OUTPUT);
  }

  @Test
  void nestedBySpringBoot() throws Exception {
    Repackager repackager = new Repackager(jars().getFirst());
    repackager.setMainClass("shop.Main");
    repackager.repackage(
        folder.resolve("boot.jar").toFile(),
        libraries -> {
          for (File jar : jars().subList(1, jars().size())) {
            libraries.library(new Library(jar, LibraryScope.COMPILE));
          }
        });

    shell.shell("rm -r modules && java -jar boot.jar").prints(OUTPUT);
  }

  /** The application's comes first. */
  private List<File> jars() throws IOException {
    try (Stream<Path> jars = Files.list(folder.resolve("modules"))) {
      return jars.sorted(Comparator.comparing(it -> !it.endsWith("shop.jar")))
          .map(Path::toFile)
          .toList();
    }
  }
}
