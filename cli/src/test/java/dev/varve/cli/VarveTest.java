package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Command;

class VarveTest {
  @Command(name = "overflow")
  static final class Overflow implements Runnable {
    @Override
    public void run() {
      throw new StackOverflowError();
    }
  }

  @Test
  void anErrorOfTheJvmIsAFailureLikeAnyOther() {
    assertThat(Varve.run(List.of(Overflow.class), "overflow")).isEqualTo(ExitCode.FAILED);
  }
}
