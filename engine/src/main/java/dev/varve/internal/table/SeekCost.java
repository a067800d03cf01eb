package dev.varve.internal.table;

/**
 * The extra work that seeks have done because this table lies above older ones. It is measured in
 * the bytes that a merge could write in the same time.
 */
public final class SeekCost {
  private long bytes;
  private long alarmBytes;

  /** The first alarm is at the table's size, since no merge of it can cost less. */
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
   * Sets the next alarm a quarter above the cost so far. A merge then starts at most that much too
   * late, and is seldom planned in vain.
   */
  public synchronized void rearm() {
    alarmBytes = bytes + bytes / 4;
  }
}
