package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.backup.Backups;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupCommandTest {
  @TempDir Path folder;

  @Test
  void latestIsRefusedAmongSeveralStores() {
    backUp("orders");
    backUp("orders");
    assertThat(restore("latest", "first")).isEqualTo(ExitCode.OK);
    backUp("users");

    assertThat(restore("latest", "second")).isEqualTo(ExitCode.BAD_INPUT);
    assertThat(folder.resolve("second")).doesNotExist();
    assertThat(restore("2", "second")).isEqualTo(ExitCode.OK);
  }

  private void backUp(String name) {
    try (Store store = Store.open(folder.resolve(name))) {
      Backups.at(folder.resolve("repository")).take(store);
    }
  }

  private int restore(String id, String target) {
    return Varve.run(
        List.of(BackupCommand.class),
        "backup",
        "restore",
        folder.resolve("repository").toString(),
        id,
        folder.resolve(target).toString());
  }
}
