package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.state.StateBackendLoader;
import org.junit.jupiter.api.Test;

/** Holds docs/guide/flink.md to what the module does. */
class GuideTest {
  private static final Path GUIDE = Path.of("../../docs/guide/flink.md");

  @Test
  void theOpeningSettingLoadsVarve() throws Exception {
    String[] setting =
        Files.readString(GUIDE).replaceAll("(?s).*?```yaml\n(.*?)\n```.*", "$1").split(": ", 2);
    Configuration config = Configuration.fromMap(Map.of(setting[0], setting[1]));

    assertThat(
            StateBackendLoader.loadStateBackendFromConfig(
                config, GuideTest.class.getClassLoader(), null))
        .isInstanceOf(VarveStateBackend.class);
  }

  @Test
  void theBackendsOwnSettingHasItsName() throws Exception {
    assertThat(Files.readString(GUIDE)).contains("| `" + Settings.KEYSPACE_OPTIONS.key() + "` |");
  }
}
