package dev.varve.testing.fs;

import dev.varve.io.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/** A file as the page cache shows it, as the device holds it, and every state in between. */
final class FileNode implements Node {
  private Sectors cached = new Sectors();
  private Sectors durable = new Sectors();
  private long size;
  private long durableSize;

  /** By sector index, each value that writeback may have put on the device, oldest first. */
  private final Map<Integer, List<byte[]>> unsyncedSectors = new TreeMap<>();

  private final List<Long> unsyncedSizes = new ArrayList<>();

  /** By position, the bits that have flipped on the device and not in the page cache. */
  private final Map<Long, Integer> rot = new TreeMap<>();

  long size() {
    return size;
  }

  /** Returns fewer bytes at the end of the file. */
  byte[] read(long position, int length) {
    byte[] bytes = new byte[Math.clamp(size - position, 0, length)];
    for (int done = 0; done < bytes.length; ) {
      int offset = Sectors.offsetOf(position + done);
      int count = Math.min(bytes.length - done, Sectors.BYTES - offset);
      System.arraycopy(cached.get(Sectors.indexOf(position + done)), offset, bytes, done, count);
      done += count;
    }
    return bytes;
  }

  void write(long position, byte[] bytes) {
    for (int done = 0; done < bytes.length; ) {
      int from = done;
      int offset = Sectors.offsetOf(position + done);
      int count = Math.min(bytes.length - done, Sectors.BYTES - offset);
      change(
          Sectors.indexOf(position + done),
          sector -> {
            byte[] changed = sector.clone();
            System.arraycopy(bytes, from, changed, offset, count);
            return changed;
          });
      done += count;
    }
    if (bytes.length > 0 && position + bytes.length > size) {
      resize(position + bytes.length);
    }
  }

  void resize(long newSize) {
    if (newSize < size) {
      int first = Sectors.indexOf(newSize);
      for (int index = first; index < cached.count(); index++) {
        int keptBytes = index == first ? Sectors.offsetOf(newSize) : 0;
        change(index, sector -> Sectors.cut(sector, keptBytes));
      }
    }
    size = newSize;
    unsyncedSizes.add(newSize);
  }

  /** Flips a bit of a synced byte on the device. The page cache keeps the right one. */
  void rot(long position, int bit) {
    int index = Sectors.indexOf(position);
    byte[] sector = durable.get(index).clone();
    sector[Sectors.offsetOf(position)] ^= (byte) (1 << bit);
    durable.set(index, sector);
    rot.merge(position, 1 << bit, (a, b) -> a ^ b);
  }

  /** Turns bytes that were read from the page cache into those of the device. */
  void showRot(long position, long address, int length) {
    rot.forEach((at, bits) -> {
      if (at >= position && at < position + length) {
        long place = address + at - position;
        Memory.fill(place, 1, (byte) (Memory.getByte(place) ^ bits));
      }
    });
  }

  void sync() {
    unsyncedSectors.forEach((index, values) -> durable.set(index, values.getLast()));
    unsyncedSectors.clear();
    durableSize = size;
    durable.zeroFrom(size);
    unsyncedSizes.clear();
  }

  /** As Linux does, marks the data clean without writing it. It stays readable until a reboot. */
  void failSync() {
    unsyncedSectors.clear();
  }

  @Override
  public Node copy(Map<Node, Node> copies) {
    return copies.computeIfAbsent(this, _ -> duplicate());
  }

  @Override
  public Node afterPowerLoss(Survival survival, RandomGenerator random, Map<Node, Node> images) {
    return images.computeIfAbsent(this, _ -> drawImage(survival, random));
  }

  private FileNode drawImage(Survival survival, RandomGenerator random) {
    FileNode found = new FileNode();
    found.durable = durable.copy();
    unsyncedSectors.forEach((index, values) ->
        found.durable.set(index, survival.choose(durable.get(index), values, random)));
    found.size = survival.choose(durableSize, unsyncedSizes, random);
    found.sync();
    found.cached = found.durable.copy();
    return found;
  }

  private FileNode duplicate() {
    FileNode copy = new FileNode();
    copy.cached = cached.copy();
    copy.durable = durable.copy();
    copy.rot.putAll(rot);
    copy.size = size;
    copy.durableSize = durableSize;
    unsyncedSectors.forEach(
        (index, values) -> copy.unsyncedSectors.put(index, new ArrayList<>(values)));
    copy.unsyncedSizes.addAll(unsyncedSizes);
    return copy;
  }

  private void change(int index, UnaryOperator<byte[]> edit) {
    List<byte[]> values = unsyncedSectors.computeIfAbsent(index, _ -> new ArrayList<>());
    byte[] readable = cached.get(index);
    byte[] writable = values.isEmpty() ? durable.get(index) : values.getLast();
    cached.set(index, edit.apply(readable));
    // The two differ after a failed sync, whose bytes must not ride along with a later write.
    values.add(Arrays.equals(writable, readable) ? cached.get(index) : edit.apply(writable));
  }
}
