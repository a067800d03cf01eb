package dev.varve.internal.table;

import dev.varve.internal.version.BlobInfo;
import dev.varve.options.ReadMode;

/**
 * A file of separated values, each stored as consecutive chunks. It holds no keys, and only puts
 * are separated.
 *
 * <pre>
 * | header | chunks of a value | chunks of a value | ... |
 * </pre>
 *
 * <p>The file belongs to its keyspace until no table refers to it. No edit records its removal.
 */
public final class BlobFile extends LiveFile {
  private final BlobInfo info;

  public BlobFile(TableContext context, BlobInfo info, ReadMode mode) {
    super(context, new FrameReader(context, info, mode));
    this.info = info;
  }

  @Override
  public long number() {
    return info.number();
  }

  public BlobInfo info() {
    return info;
  }

  /** Reads every byte from the device, and throws on damage. */
  public void verify(Runnable checkWanted) {
    TableCheck.checkOnDevice(
        context, this, direct -> new FrameReader(direct, info, ReadMode.DIRECT), checkWanted);
  }
}
