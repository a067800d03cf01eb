package dev.varve.io;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The arguments of {@link OpenFile#read} and its result, for a {@link ReadRing} or a {@link
 * ReadQueue}. Reusable.
 */
public class ReadRequest {
  private @Nullable OpenFile file;
  private long position;
  private long address;
  private int length;
  private int bytesRead;

  public ReadRequest set(OpenFile file, long position, long address, int length) {
    Ranges.checkTransfer(position, length);
    this.file = file;
    this.position = position;
    this.address = address;
    this.length = length;
    bytesRead = 0;
    return this;
  }

  public OpenFile file() {
    return requireNonNull(file);
  }

  public long position() {
    return position;
  }

  public long address() {
    return address;
  }

  public int length() {
    return length;
  }

  /** It is 0 also if the read failed or was not made. {@link OpenFile#read} can then tell why. */
  public int bytesRead() {
    return bytesRead;
  }

  public void complete(int count) {
    bytesRead = count;
  }
}
