package dev.varve.cli.text;

import java.io.IOException;
import java.io.PushbackReader;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Takes out the byte-order marks that start lines where files were joined, and remembers those
 * lines. The parser must not see them, or it would miss a quote or a comment that follows. It also
 * drops the Ctrl-Z with which Windows ends the files that it joins.
 */
final class JoinMarks extends Reader {
  static final char MARK = '\uFEFF';

  private static final char CTRL_Z = '\u001A';

  private final PushbackReader text;
  private final Queue<Long> markedLines = new ArrayDeque<>();
  private long line = 1;
  private char previous = '\n';

  JoinMarks(Reader text) {
    this.text = new PushbackReader(text);
  }

  /** Forgets the marks up to this line, and returns the line of the last, or 0 if it had none. */
  long takeThrough(long lastLine) {
    long last = 0;
    while (!markedLines.isEmpty() && markedLines.element() <= lastLine) {
      last = markedLines.remove();
    }
    return last;
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    int read;
    int end = offset;
    do {
      read = text.read(buffer, offset, length);
      for (int i = offset; i < offset + read; i++) {
        char character = buffer[i];
        if (character == MARK && (previous == '\n' || previous == '\r')) {
          markedLines.add(line);
          continue;
        }
        if (character == CTRL_Z && i == offset + read - 1 && isAtEnd()) {
          continue;
        }
        if (character == '\r' || (character == '\n' && previous != '\r')) {
          line++;
        }
        previous = character;
        buffer[end++] = character;
      }
    } while (read > 0 && end == offset);
    return read < 0 ? read : end - offset;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }

  private boolean isAtEnd() throws IOException {
    int next = text.read();
    if (next >= 0) {
      text.unread(next);
    }
    return next < 0;
  }
}
