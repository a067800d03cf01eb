package dev.varve.bench.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A user's own keys, held on the heap. */
public final class KeyList implements Keys {
  private final byte[][] keys;
  private final int maxBytes;

  /** Takes distinct keys in any order. */
  public KeyList(Stream<String> keys) {
    this.keys =
        keys.map(key -> key.getBytes(UTF_8)).sorted(Arrays::compareUnsigned).toArray(byte[][]::new);
    this.maxBytes = lengths().max().orElse(0);
  }

  /** Reads what {@link #writeTo} wrote. */
  public static KeyList readFrom(Path file) throws IOException {
    try (Stream<String> lines = Files.lines(file)) {
      return new KeyList(lines);
    }
  }

  public void writeTo(Path file) throws IOException {
    Iterable<String> lines =
        () -> Arrays.stream(keys).map(key -> new String(key, UTF_8)).iterator();
    Files.write(file, lines);
  }

  public int size() {
    return keys.length;
  }

  public int meanBytes() {
    return (int) Math.round(lengths().average().orElseThrow());
  }

  public int maxBytes() {
    return maxBytes;
  }

  @Override
  public byte[] newBuffer() {
    return new byte[maxBytes];
  }

  @Override
  public byte[] key(long row, byte[] buffer) {
    return keys[(int) row];
  }

  private IntStream lengths() {
    return Arrays.stream(keys).mapToInt(key -> key.length);
  }
}
