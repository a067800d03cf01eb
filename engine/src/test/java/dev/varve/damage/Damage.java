package dev.varve.damage;

import dev.varve.testing.fs.Disk;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * One injury to a store's files.
 *
 * @param end no byte at or after this offset is changed
 * @param leavesTrace whether the bytes that it spoils can still be counted
 */
record Damage(String name, List<Path> files, long end, boolean leavesTrace, Consumer<Disk> action) {
  private static final long WHOLE_FILE = Long.MAX_VALUE;

  static Damage flip(Path file, int offset, int bit) {
    return new Damage(
        "bit " + bit + " flipped at " + offset,
        List.of(file),
        offset + 1,
        true,
        disk -> disk.flipBit(file, offset, bit));
  }

  static Damage truncate(Path file, int length) {
    return new Damage(
        "cut at " + length, List.of(file), WHOLE_FILE, false, disk -> disk.truncate(file, length));
  }

  static Damage zero(Path file, int from, int to) {
    return new Damage(
        "zeroed from " + from + " to " + to,
        List.of(file),
        to,
        false,
        disk -> disk.overwrite(file, from, new byte[to - from]));
  }

  /** Exchanges two ranges of one length, in one file or in two. */
  static Damage swap(Path one, int oneAt, Path other, int otherAt, int length) {
    return new Damage(
        length + " bytes swapped at " + oneAt + " and " + otherAt,
        List.of(one, other),
        Math.max(oneAt, otherAt) + length,
        false,
        disk -> {
          byte[] first = Arrays.copyOfRange(disk.read(one), oneAt, oneAt + length);
          disk.overwrite(
              one, oneAt, Arrays.copyOfRange(disk.read(other), otherAt, otherAt + length));
          disk.overwrite(other, otherAt, first);
        });
  }

  /** Takes a range out, so that the rest moves up. */
  static Damage excise(Path file, int from, int to) {
    return new Damage(
        "cut out from " + from + " to " + to,
        List.of(file),
        WHOLE_FILE,
        false,
        disk -> {
          byte[] old = disk.read(file);
          disk.truncate(file, from);
          disk.overwrite(file, from, Arrays.copyOfRange(old, to, old.length));
        });
  }

  static Damage swap(Path one, Path other) {
    return new Damage(
        "swapped",
        List.of(one, other),
        WHOLE_FILE,
        false,
        disk -> {
          byte[] first = disk.read(one);
          disk.write(one, disk.read(other));
          disk.write(other, first);
        });
  }

  static Damage replace(Path file, byte[] content) {
    return new Damage(
        "replaced", List.of(file), WHOLE_FILE, false, disk -> disk.write(file, content));
  }

  static Damage delete(Path file) {
    return new Damage("deleted", List.of(file), WHOLE_FILE, false, disk -> disk.delete(file));
  }

  boolean touches(String ending) {
    return files.stream().anyMatch(file -> file.toString().endsWith(ending));
  }

  @Override
  public String toString() {
    return files + " " + name;
  }
}
