package dev.varve.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.write.Pacer;
import org.junit.jupiter.api.Test;

/** The pacer alone, told of debts that a real store reaches only at a large size. */
class PacerTest {
  private static final int BUFFER_BYTES = 1 << 20;
  private static final int WRITE_BYTES = 16 << 10;

  /** A write takes as long as the background takes to pay for one. */
  private static final long WRITE_NANOS = 100_000;

  private long nowNanos;
  private final Pacer pacer = new Pacer(() -> nowNanos, BUFFER_BYTES);

  @Test
  void aJumpInTheDebtIsNotTakenForAHaltOfTheBackground() {
    nanosForWrites(5, 1000.0 * BUFFER_BYTES, 10 * BUFFER_BYTES);

    long nanos = nanosForWrites(10, 2000.0 * BUFFER_BYTES, 10 * BUFFER_BYTES);

    assertThat(nanos).isLessThan(10 * 20 * WRITE_NANOS);
  }

  @Test
  void theAllowanceOfASmallKeyspaceIsNotSetAgainstTheWholeMemtable() {
    assertThat(nanosForWrites(100, 100, BUFFER_BYTES / 20)).isEqualTo(100 * WRITE_NANOS);
  }

  private long nanosForWrites(int writes, double debtBytes, int allowanceBytes) {
    long start = nowNanos;
    pacer.report(new Pacer.Backlog(0, 0, debtBytes, allowanceBytes));
    for (int done = 0; done < writes; done++) {
      nowNanos += WRITE_NANOS + pacer.pauseNanos();
      pacer.count(WRITE_BYTES);
      pacer.adjust(0, BUFFER_BYTES / 2, 0);
    }
    return nowNanos - start;
  }
}
