package dev.varve.internal.io;

import dev.varve.internal.io.StoreDirectory.Numbered;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The name of a numbered file. It includes a <em>mark</em> that identifies the store, so an open
 * can tell its own files from others, even if a crash has left them empty.
 *
 * <pre>
 * 000007-mark.log   000042-mark-salt.table   000043-mark-salt.blob   varve.000044.draft
 * 000007-mark-sequence.dropped   000045-mark-salt.changes
 * </pre>
 *
 * <p>The number has at least six digits. The mark has 8 hexadecimal digits, and the salt or
 * sequence number 16.
 *
 * <p>A <em>plain</em> name has only a number and an extension, as in {@code 000042.table}. Version
 * 1 of the format and bulk writers use plain names, but so may any other program.
 *
 * @param mark the low 32 bits of the store's id, as an unsigned number; or {@link #PLAIN}
 * @param tag the salt of a table or blob file, which keeps its name from recurring with other
 *     content; for a dropped log, the last sequence number that was replayed; otherwise 0
 */
public record FileName(Numbered type, long number, long mark, long tag) {
  private static final long PLAIN = -1;
  private static final int MAX_LENGTH = 52;
  private static final String OWN_PREFIX = "varve.";
  private static final HexFormat HEX = HexFormat.of();
  private static final Pattern SHAPE =
      Pattern.compile("(varve\\.)?([0-9]{6,17})(?:-([0-9a-f]{8}))?(?:-([0-9a-f]{16}))?\\.([a-z]+)");

  public static FileName plain(Numbered type, long number) {
    return new FileName(type, number, PLAIN, 0);
  }

  /**
   * The name of a store's own file. Drafts have no mark, since the first draft is written before
   * the store's id is recorded anywhere.
   */
  public static FileName marked(Numbered type, long number, long storeId, long tag) {
    return new FileName(type, number, type == Numbered.DRAFT ? 0 : markOf(storeId), tag);
  }

  /** Returns null for a name that no store gives. */
  public static @Nullable FileName parse(String name) {
    Matcher parts = SHAPE.matcher(name);
    if (!parts.matches()) {
      return null;
    }
    long number = Long.parseLong(parts.group(2));
    long unmarked = parts.group(1) == null ? PLAIN : 0;
    long mark = parts.group(3) == null ? unmarked : HexFormat.fromHexDigitsToLong(parts.group(3));
    long tag = parts.group(4) == null ? 0 : HexFormat.fromHexDigitsToLong(parts.group(4));
    for (Numbered type : Numbered.values()) {
      if (type.extension().equals(parts.group(5))) {
        FileName parsed = new FileName(type, number, mark, tag);
        return parsed.toString().equals(name) ? parsed : null;
      }
    }
    return null;
  }

  /** Whether a name is one of those that only Varve gives, such as that of the manifest. */
  public static boolean isReserved(String name) {
    return name.startsWith(OWN_PREFIX);
  }

  public boolean isPlain() {
    return mark == PLAIN;
  }

  FileName toPlain() {
    return plain(type, number);
  }

  boolean isMarkedBy(long storeId) {
    return !isPlain() && (type == Numbered.DRAFT || mark == markOf(storeId));
  }

  @Override
  public String toString() {
    String digits = Long.toString(number);
    StringBuilder name = new StringBuilder(MAX_LENGTH);
    if (!isPlain() && type == Numbered.DRAFT) {
      name.append(OWN_PREFIX);
    }
    name.repeat('0', Math.max(0, 6 - digits.length())).append(digits);
    if (!isPlain() && type != Numbered.DRAFT) {
      name.append('-').append(HEX.toHexDigits((int) mark));
      if (type != Numbered.LOG) {
        name.append('-').append(HEX.toHexDigits(tag));
      }
    }
    return name.append('.').append(type.extension()).toString();
  }

  private static long markOf(long storeId) {
    return Integer.toUnsignedLong((int) storeId);
  }
}
