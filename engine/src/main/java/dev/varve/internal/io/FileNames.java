package dev.varve.internal.io;

import dev.varve.internal.io.StoreDirectory.Numbered;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gives the numbered files of one store their names, and tells its own from others. Thread-safe.
 */
public final class FileNames {
  /** The salts of new files derive from this random seed, so no other open or copy repeats them. */
  private final long seed = Checksums.newSalt();

  /** Names that cannot be derived from the seed, keyed by their plain form. */
  private final Map<FileName, FileName> given = new ConcurrentHashMap<>();

  private volatile OptionalLong storeId = OptionalLong.empty();

  /** Until this is called, names are plain and no file is the store's. */
  public void belongTo(long id) {
    storeId = OptionalLong.of(id);
  }

  /** Records a file as the store's own, unless it already has one of that type and number. */
  public void adopt(FileName name) {
    given.putIfAbsent(name.toPlain(), name);
  }

  /**
   * Records the name of a table or blob file whose salt comes from another store or an earlier
   * open.
   */
  public void adopt(Numbered type, long number, long salt) {
    adopt(marked(type, number, salt));
  }

  public FileName marked(Numbered type, long number, long tag) {
    return FileName.marked(type, number, storeId.orElseThrow(), tag);
  }

  /** The salt that a new table or blob file must have. */
  public long newSalt(long number) {
    return Checksums.mix(seed + Checksums.mix(number));
  }

  /** The plain names that are the store's own, in order. */
  public List<String> plainNames() {
    return given.values().stream().filter(FileName::isPlain).map(String::valueOf).sorted().toList();
  }

  FileName of(Numbered type, long number) {
    FileName plain = FileName.plain(type, number);
    FileName known = given.get(plain);
    if (known != null || storeId.isEmpty()) {
      return Objects.requireNonNullElse(known, plain);
    }
    return marked(
        type, number, type == Numbered.TABLE || type == Numbered.BLOB ? newSalt(number) : 0);
  }

  boolean owns(FileName name) {
    return (storeId.isPresent() && name.isMarkedBy(storeId.getAsLong()))
        || name.equals(given.get(name.toPlain()));
  }

  void forget(FileName deleted) {
    given.remove(deleted.toPlain(), deleted);
  }
}
