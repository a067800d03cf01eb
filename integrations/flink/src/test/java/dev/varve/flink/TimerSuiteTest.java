package dev.varve.flink;

import java.util.List;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.InternalPriorityQueue;
import org.apache.flink.runtime.state.InternalPriorityQueueTestBase;
import org.junit.jupiter.api.AfterEach;

/** Flink's suite for queues of timers. */
class TimerSuiteTest extends InternalPriorityQueueTestBase {
  private final Subtasks<Long> subtasks =
      new Subtasks<>(LongSerializer.INSTANCE, KEY_GROUP_RANGE.getNumberOfKeyGroups());

  @AfterEach
  void close() throws Exception {
    subtasks.close();
  }

  @Override
  protected InternalPriorityQueue<TestElement> newPriorityQueue(int capacity) {
    return subtasks
        .open(Backend.VARVE, KEY_GROUP_RANGE, List.of())
        .create("timers", TestElementSerializer.INSTANCE);
  }

  @Override
  protected boolean testSetSemanticsAgainstDuplicateElements() {
    return true;
  }
}
