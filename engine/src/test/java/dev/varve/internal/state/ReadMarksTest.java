package dev.varve.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReadMarksTest {
  private final ReaderSlots slots = new ReaderSlots();

  @Test
  void aMarkHidesNoViewAndEndsWithItsRead() {
    ReaderSlots.Slot marked = slots.claim(5);
    marked.isVirtual = true;
    ReaderSlots.Slot onPlatformThread = slots.claim(7);

    slots.markAll();
    slots.markAll();

    assertThat(slots.countMarked()).isOne();
    assertThat(slots.oldest()).isEqualTo(5);
    ReaderSlots.release(marked);
    assertThat(slots.claim(9)).isSameAs(marked);
    assertThat(slots.countMarked()).isZero();
    assertThat(slots.oldest()).isEqualTo(onPlatformThread.view).isEqualTo(7);
  }
}
