package dev.varve.scale;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.Transaction;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Taking the head of a queue passes few dead keys, however many jobs were taken before. */
class QueueHeadTest {
  private static final int MAX_SKIPPED_PER_JOB = 50;

  private final SplittableRandom random = new SplittableRandom(1);
  private final List<PriorityQueue<Long>> model = new ArrayList<>();
  private long jobs;

  /**
   * @param burst how many jobs are added at once, and then taken
   * @param isRaced whether each job is added while a transaction takes one, in another queue
   */
  @ParameterizedTest
  @CsvSource({
    "1000, 1, 1, false, 150000",
    "1, 2, 1, false, 10000",
    "1, 8, 1, false, 10000",
    "1, 1000000, 1, false, 10000",
    "1, 8, 50, false, 10000",
    "1, 1000000, 50, false, 10000",
    "2, 8, 1, true, 20000",
    "2, 1000000, 1, true, 20000"
  })
  void theLaterJobsSkipFewKeys(int queues, int priorities, int burst, boolean isRaced, int count) {
    try (PaperStore subject = new PaperStore()) {
      Store store = subject.store;
      Keyspace rows = store.keyspace("queues");
      for (int queue = 0; queue < queues; queue++) {
        model.add(new PriorityQueue<>());
        for (int i = 0; i < 5; i++) {
          add(rows, queue, priorities);
        }
      }
      long skippedBefore = 0;
      for (int round = 0; round < count / burst; round++) {
        skippedBefore = round == count / burst / 2 ? store.stats().skippedKeys() : skippedBefore;
        int queue = round % queues;
        for (int i = 0; i < burst && !isRaced; i++) {
          add(rows, queue, priorities);
        }
        for (int i = 0; i < burst; i++) {
          try (Transaction transaction = store.begin()) {
            if (isRaced) {
              add(rows, (queue + 1) % queues, priorities);
            }
            take(transaction, rows, queue);
          }
        }
      }

      assertThat((store.stats().skippedKeys() - skippedBefore) / (count / 2))
          .isBetween(1L, (long) MAX_SKIPPED_PER_JOB);
    }
  }

  private void add(Keyspace rows, int queue, int priorities) {
    long job = ((long) random.nextInt(priorities) << 32) | jobs++;
    model.get(queue).add(job);
    rows.put(key(queue, job), new byte[0]);
  }

  private void take(Transaction transaction, Keyspace rows, int queue) {
    byte[] head = key(queue, model.get(queue).remove());
    Range range = Range.prefix(ByteBuffer.allocate(4).putInt(queue).array());
    try (Cursor cursor = transaction.view(rows).cursor(range)) {
      assertThat(cursor.next()).isTrue();
      assertThat(cursor.key()).isEqualTo(head);
    }
    transaction.delete(rows, head).commit();
  }

  private static byte[] key(int queue, long job) {
    return ByteBuffer.allocate(12).putInt(queue).putLong(job).array();
  }
}
