package dev.varve.internal.table;

/**
 * What seeks have paid for one table's lying over others, in the bytes that a merge would write.
 */
public final class SeekCost {
  private long bytes;
  private long alarmBytes;

  /** No merge costs less than the table's own size. */
  SeekCost(long tableBytes) {
    alarmBytes = tableBytes;
  }

  public synchronized long bytes() {
    return bytes;
  }

  /** Returns true when the cost passes its alarm, and then not again until {@link #rearm}. */
  public synchronized boolean add(long moreBytes) {
    bytes += moreBytes;
    boolean rings = bytes >= alarmBytes;
    alarmBytes = rings ? Long.MAX_VALUE : alarmBytes;
    return rings;
  }

  /**
   * Sets the alarm a quarter higher, so a merge is at most that late and is seldom planned in vain.
   */
  public synchronized void rearm() {
    alarmBytes = bytes + bytes / 4;
  }
}
