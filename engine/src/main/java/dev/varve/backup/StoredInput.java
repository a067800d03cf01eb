package dev.varve.backup;

import dev.varve.error.CorruptionException;
import dev.varve.internal.memory.Page;
import dev.varve.io.Memory;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.function.LongConsumer;

/** Reads a stored file, and throws at its end unless it was what its backup says. */
final class StoredInput implements Closeable {
  private final Path path;
  private final Description.Stored file;
  private final LongConsumer progress;
  private final MessageDigest digest = newDigest();
  private final InputStream in;
  private final byte[] buffer = new byte[Page.BYTES];
  private long bytes;

  StoredInput(Repository repository, Description.Stored file, LongConsumer progress)
      throws IOException {
    this.path = repository.file(file.name());
    this.file = file;
    this.progress = progress;
    try {
      in = Files.newInputStream(path);
    } catch (NoSuchFileException e) {
      throw new CorruptionException(path, 0, "the file is missing");
    }
  }

  static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256", e);
    }
  }

  /** Fills a page, or at the end a part of it. */
  int readInto(Page page) throws IOException {
    int length = read();
    Memory.copy(buffer, 0, page.address(), length);
    return length;
  }

  void readAll() throws IOException {
    while (read() == buffer.length) {
      // The last read checks it.
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private int read() throws IOException {
    int length = in.readNBytes(buffer, 0, buffer.length);
    digest.update(buffer, 0, length);
    bytes += length;
    progress.accept(length);
    if (bytes > file.piece().bytes()
        || (length < buffer.length
            && !HexFormat.of().formatHex(digest.digest()).equals(file.digest()))) {
      throw new CorruptionException(path, 0, "its content is not what was stored");
    }
    return length;
  }
}
