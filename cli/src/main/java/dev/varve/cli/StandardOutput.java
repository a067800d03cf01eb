package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonSerializer;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Lines of bytes. Unlike {@code System.out}, it ignores the locale and reports a failed write. */
final class StandardOutput implements AutoCloseable {
  private static final Gson JSON =
      new GsonBuilder()
          .registerTypeAdapter(
              Fields.class,
              (JsonSerializer<Fields>) (fields, _, json) -> json.serialize(fields.values))
          .serializeNulls()
          .disableHtmlEscaping()
          .create();

  private final OutputStream stream =
      new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16);
  private final boolean isTerminal = Terminal.isOnOutput();

  /** Prints lines for a person, which may hold names from a store. */
  static void print(String text) throws IOException {
    try (StandardOutput output = new StandardOutput()) {
      output.text(text.stripTrailing());
    }
  }

  static void printJson(Object value) throws IOException {
    try (StandardOutput output = new StandardOutput()) {
      output.json(value);
    }
  }

  void text(String lines) throws IOException {
    for (String line : lines.split("\n", -1)) {
      write((isTerminal ? Terminal.escapeControls(line) : line).getBytes(UTF_8));
    }
  }

  /** Prints stored bytes: as they are to a file or pipe, and escaped to a terminal. */
  void line(byte[]... parts) throws IOException {
    for (byte[] part : parts) {
      stream.write(isTerminal ? Terminal.escape(part).getBytes(UTF_8) : part);
    }
    stream.write('\n');
  }

  /** Prints {@link Fields}, lists, text and numbers on one line. */
  void json(Object value) throws IOException {
    String json = JSON.toJson(value);
    if (isTerminal) {
      json =
          json.chars()
              .mapToObj(
                  it -> Terminal.isControl(it) ? "\\u%04x".formatted(it) : Character.toString(it))
              .collect(joining());
    }
    write(json.getBytes(UTF_8));
  }

  void flush() throws IOException {
    stream.flush();
  }

  @Override
  public void close() throws IOException {
    stream.flush();
  }

  private void write(byte[] line) throws IOException {
    stream.write(line);
    stream.write('\n');
  }
}
