package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TerminalTest {
  @Test
  void noStoredByteSteersTheTerminalAndAllCanBeToldApart() {
    assertThat(Terminal.escape("é𠀀 \033[2J\t\n\\n\u007f\u009b\u202e".getBytes(UTF_8)))
        .isEqualTo("é𠀀 \\x1B[2J\\t\\n\\\\n\\x7F\\xC2\\x9B\\xE2\\x80\\xAE");
    assertThat(Terminal.escape(new byte[] {(byte) 0x9b, 'a', (byte) 0xe4, (byte) 0xb8}))
        .isEqualTo("\\x9Ba\\xE4\\xB8");
  }
}
