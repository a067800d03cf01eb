package dev.varve.internal.tools;

import dev.varve.internal.entry.KeyRange;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;

/**
 * What a salvage found. Outside the ranges in doubt, the new store has what the old one had before
 * the damage.
 *
 * @param keysByKeyspace how many keys each keyspace received, expired ones included
 * @param damage what is wrong with each damaged file, whether or not that cost any row
 * @param mayLackKeyspaces whether the manifest, the only full list of keyspaces, is in doubt
 */
public record SalvageReport(
    SortedMap<String, Long> keysByKeyspace,
    List<String> damage,
    List<Doubt> doubts,
    boolean mayLackKeyspaces) {
  /** What became of a range. */
  public enum Fate {
    /** Rows may be missing. Those that are there are right. */
    LOST,
    /** Rows may be missing, have an older value, or be back after a delete. */
    POSSIBLY_STALE
  }

  /** A range of keys that may not be as it was, because of damage to a file. */
  public record Doubt(String keyspace, KeyRange keys, Fate fate, Path file) {}

  /** The same report, with the files of a copy named as those of its original. */
  public SalvageReport about(Path copy, Path original) {
    return new SalvageReport(
        keysByKeyspace,
        damage.stream().map(it -> it.replace(copy.toString(), original.toString())).toList(),
        doubts.stream()
            .map(it ->
                new Doubt(
                    it.keyspace(),
                    it.keys(),
                    it.fate(),
                    original.resolve(copy.relativize(it.file()))))
            .toList(),
        mayLackKeyspaces);
  }
}
