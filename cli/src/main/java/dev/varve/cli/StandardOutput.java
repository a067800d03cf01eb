package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Lines of bytes. Unlike {@code System.out}, it ignores the locale and reports a failed write. */
final class StandardOutput implements AutoCloseable {
  private final OutputStream stream =
      new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16);

  static void print(String text) throws IOException {
    try (StandardOutput output = new StandardOutput()) {
      output.line(text.stripTrailing().getBytes(UTF_8));
    }
  }

  void line(byte[]... parts) throws IOException {
    for (byte[] part : parts) {
      stream.write(part);
    }
    stream.write('\n');
  }

  @Override
  public void close() throws IOException {
    stream.flush();
  }
}
