package dev.varve.internal.table;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.io.FileName;
import dev.varve.internal.version.Tree;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/**
 * The files of a store in which a read, a job or a check has met damage. The list is not stored.
 * After an open, compaction tries the tables in quarantine again, and so finds which are still
 * damaged.
 *
 * <p>A damaged blob file is never emptied: compaction copies the pointers to it without reading
 * them.
 */
public final class DamagedFiles {
  private volatile NumberMap<Damage> byNumber = NumberMap.empty();
  private volatile LongPredicate isLive = _ -> false;
  private volatile Consumer<CorruptionException> onNews = _ -> {};

  /** Until this is called, and for files that are not live, reports are ignored. */
  public void watch(LongPredicate isFileLive, Consumer<CorruptionException> onNewDamage) {
    onNews = onNewDamage;
    isLive = isFileLive;
  }

  /** By file number. It may still have some that have been deleted. */
  public NumberMap<Damage> all() {
    return byNumber;
  }

  /** The number of the file that a failure names; -1 if it has none. */
  public static long numberOf(CorruptionException failure) {
    FileName name = FileName.parse(String.valueOf(failure.file().getFileName()));
    return name == null ? -1 : name.number();
  }

  public synchronized void checked(long number, LostRows lost, Tree tree, long untilSequence) {
    Damage known = byNumber.get(number);
    if (known != null) {
      byNumber = byNumber.with(number, new Damage(known.cause(), lost, tree, untilSequence));
    }
  }

  public synchronized void forget(LongPredicate numbers) {
    NumberMap<Damage> kept = byNumber;
    for (long number : kept.numbers()) {
      kept = numbers.test(number) ? kept.with(number, null) : kept;
    }
    byNumber = kept;
  }

  /** Returns the failure, for the caller to throw. */
  CorruptionException report(CorruptionException failure) {
    long number = numberOf(failure);
    synchronized (this) {
      if (number < 0 || byNumber.contains(number) || !isLive.test(number)) {
        return failure;
      }
      byNumber = byNumber.with(number, new Damage(failure, null, null, Long.MAX_VALUE));
    }
    onNews.accept(failure);
    return failure;
  }
}
