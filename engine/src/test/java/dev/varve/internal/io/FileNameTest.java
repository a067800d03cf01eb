package dev.varve.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileNameTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "000007.log",
        "20261231.log",
        "000007-ffffffff.log",
        "000042-0000001a-fedcba9876543210.table",
        "1234567-0000001a-0000000000000000.blob",
        "000007-0000001a-0000000000000009.dropped",
        "varve.000044.draft"
      })
  void aNameIsReadAsItIsWritten(String name) {
    assertThat(FileName.parse(name)).hasToString(name);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "7.log",
        "0000007.log",
        "000007.log.1",
        "000007-FFFFFFFF.log",
        "000007-0000001a-fedcba9876543210.log",
        "000042-0000001a.table",
        "000042-fedcba9876543210.table",
        "varve.000042.log",
        "varve.reserve1",
        "99999999999999999999.log"
      })
  void aNearMissIsNoName(String name) {
    assertThat(FileName.parse(name)).isNull();
  }
}
