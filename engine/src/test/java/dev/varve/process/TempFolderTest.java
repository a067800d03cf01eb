package dev.varve.process;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.options.KeyspaceOptions;
import dev.varve.testing.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class TempFolderTest {
  @Test
  @EnabledOnOs(OS.LINUX)
  void aKilledJvmLeavesNoLibraryThere(@TempDir Path folder) throws Exception {
    Path temp = Files.createDirectory(folder.resolve("temp files"));
    List<String> options = List.of(ChildJvm.NATIVE_ACCESS, "-Djava.io.tmpdir=" + temp);
    String maps = ChildJvm.run(ChildJvm.command(options, Child.class, folder.resolve("store")));

    assertThat(maps).contains(temp + "/liblz4", temp + "/libzstd");
    assertThat(temp).isEmptyDirectory();
  }

  static final class Child {
    public static void main(String[] args) throws Exception {
      Store store = Store.open(Path.of(args[0]));
      for (String codec : List.of("lz4", "zstd")) {
        store
            .keyspace(codec, KeyspaceOptions.parse("compression=" + codec))
            .put(key(1), new byte[9000]);
      }
      store.flush();
      System.out.println(Files.readString(Path.of("/proc/self/maps")));
      Runtime.getRuntime().halt(0);
    }
  }
}
