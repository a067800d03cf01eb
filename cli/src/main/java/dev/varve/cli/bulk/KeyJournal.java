package dev.varve.cli.bulk;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.BLOCKSIZE;

/**
 * The keys of a load in the order of its input, on disk, to find the first one that is repeated.
 * Looking each key up as it arrives would slow every load by half, and most have no repeat.
 */
public final class KeyJournal implements AutoCloseable {
  private static final byte[] NO_VALUE = {};

  /** A key and where it stands. Inputs count from 0. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Place(byte[] key, int input, long line) {}

  private final Staging staging;
  private final Path file;
  private final DataOutputStream journal;
  private long lastLine;

  public KeyJournal(Staging staging) throws IOException {
    this.staging = staging;
    file = staging.scratchFile("keys");
    journal =
        new DataOutputStream(
            new BufferedOutputStream(
                new LZ4FrameOutputStream(Files.newOutputStream(file), BLOCKSIZE.SIZE_64KB)));
  }

  public void add(byte[] key, int input, long line) throws IOException {
    journal.writeInt(input);
    journal.writeLong(line - lastLine); // Nearly always 1, which compresses to nothing.
    journal.writeInt(key.length);
    journal.write(key);
    lastLine = line;
  }

  /** Ends the journal, which must hold a key twice, and finds the first place that repeats one. */
  public Place firstRepeat() throws IOException {
    journal.close();
    Staging.Rows seen = staging.scratchRows();
    try (DataInputStream places =
        new DataInputStream(
            new BufferedInputStream(new LZ4FrameInputStream(Files.newInputStream(file))))) {
      for (long line = 0; ; ) {
        int input = places.readInt();
        line += places.readLong();
        byte[] key = places.readNBytes(places.readInt());
        if (seen.holds(key)) {
          return new Place(key, input, line);
        }
        seen.put(key, NO_VALUE);
      }
    } finally {
      seen.close();
    }
  }

  @Override
  public void close() throws IOException {
    journal.close();
  }
}
