package dev.varve.cli.rocksdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.varve.spi.Merger;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.StringAppendOperator;

/** Pairs each of RocksDB's own merge operators with the merger that goes on with its work. */
final class MergeOperators {
  /** Those that RocksDB can make from their names alone. */
  private static final Map<String, Merger> BY_NAME =
      Map.of(
          "UInt64AddOperator", Merger.littleEndianSum(),
          "MaxOperator", Merger.max(),
          "BytesXOR", Merger.xor(),
          "PutOperator", Merger.replace());

  /** It reads past the end of each operand, into whatever lies there, so it is never run. */
  static final String SORT_LIST = "MergeSortOperator";

  /** One with an equals sign is recorded in braces, and a semicolon as it is. */
  private static final Pattern DELIMITER =
      Pattern.compile("delimiter=(?:\\{(.*=.*)}|(.*?));(?:id=\\w+;)?}$", Pattern.DOTALL);

  /** These record every delimiter but the empty one. */
  private static final Pattern VERSIONS_WITH_DELIMITER = Pattern.compile("([7-9]|\\d\\d+)\\..*");

  private final OptionsFile recorded;
  private final SourceFlags flags;
  private final Natives natives;

  MergeOperators(OptionsFile recorded, SourceFlags flags, Natives natives) {
    this.recorded = recorded;
    this.flags = flags;
    this.natives = natives;
  }

  /** Gives the options the operator that is recorded, and returns its counterpart. */
  Merger install(String operator, ColumnFamilyOptions options, String subject) {
    String name = OptionsFile.idOf(operator);
    if (name.matches("StringAppend(TEST)?Operator")) {
      byte[] delimiter = delimiterOf(operator, subject);
      options.setMergeOperator(natives.keep(appending(delimiter, subject)));
      return Merger.append(delimiter);
    } else if (name.equals(SORT_LIST)) {
      return Merger.sortedInts();
    }
    Merger merger = BY_NAME.get(name);
    if (merger == null) {
      throw new IllegalArgumentException(
          "%s uses the merge operator %s, which is unknown here; copy it from the application that has that operator"
              .formatted(subject, name));
    }
    options.setMergeOperatorName(name);
    return merger;
  }

  private byte[] delimiterOf(String operator, String subject) {
    Matcher delimiter = DELIMITER.matcher(operator);
    if (delimiter.find()) {
      return requireNonNullElse(delimiter.group(1), delimiter.group(2)).getBytes(ISO_8859_1);
    } else if (VERSIONS_WITH_DELIMITER
        .matcher(recorded.ofDatabase("rocksdb_version").orElse(""))
        .matches()) {
      return new byte[0];
    } else if (flags.delimiter == null || !flags.delimiter.matches("(\\p{XDigit}{2})*+")) {
      throw new IllegalArgumentException(
          subject
              + " does not record the delimiter of stringappend; give it in hexadecimal, as"
              + " --delimiter 2C for a comma");
    }
    return HexFormat.of().parseHex(flags.delimiter);
  }

  /** The Java binding takes any one byte, or a string that it passes on in modified UTF-8. */
  private static StringAppendOperator appending(byte[] delimiter, String subject) {
    if (delimiter.length == 1) {
      return new StringAppendOperator((char) Byte.toUnsignedInt(delimiter[0]));
    }
    try {
      byte[] sized =
          ByteBuffer.allocate(Short.BYTES + delimiter.length)
              .putShort((short) delimiter.length)
              .put(delimiter)
              .array();
      String text = new DataInputStream(new ByteArrayInputStream(sized)).readUTF();
      ByteArrayOutputStream passedOn = new ByteArrayOutputStream();
      new DataOutputStream(passedOn).writeUTF(text);
      if (Arrays.equals(passedOn.toByteArray(), sized)) {
        return new StringAppendOperator(text);
      }
    } catch (IOException notModifiedUtf8) {
      // Refused below.
    }
    throw new IllegalArgumentException(
        "%s joins with the delimiter 0x%s, which RocksDB's Java binding cannot express; copy it from its application"
            .formatted(subject, HexFormat.of().formatHex(delimiter)));
  }
}
