package dev.varve.testing;

import static dev.varve.testing.Rows.bytes;

import java.util.List;
import java.util.SplittableRandom;

/** Rows as services have them, each a function of its number. */
public final class Documents {
  private static final List<String> FIELDS =
      List.of("city", "country", "createdAt", "currency", "language", "plan", "region", "status");

  private static final int PHRASES = 150;

  private Documents() {}

  /** A key that shares most of itself with its neighbours, and they in turn with theirs. */
  public static byte[] attribute(int row) {
    return bytes("user:" + (100_000 + row / FIELDS.size()) + ":" + FIELDS.get(row % FIELDS.size()));
  }

  public static byte[] shortValue(int row) {
    SplittableRandom random = new SplittableRandom(row);
    return bytes(Integer.toString(random.nextInt(1 << random.nextInt(1, 16))));
  }

  /** About 500 bytes, of phrases that recur in the whole set and seldom within one block. */
  public static byte[] json(int row) {
    SplittableRandom random = new SplittableRandom(row);
    StringBuilder text = new StringBuilder("{\"id\":" + row);
    for (String field : FIELDS) {
      SplittableRandom phrase = new SplittableRandom(random.nextInt(PHRASES));
      text.append(",\"").append(field).append("\":\"");
      phrase.ints(48, 'a', 'z' + 1).forEach(text::appendCodePoint);
      text.append('"');
    }
    return bytes(text.append('}').toString());
  }
}
