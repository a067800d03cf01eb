package dev.varve.typed.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.error.StoreException;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a store records of one map, as the row of its name in the keyspace {@value #CATALOG}.
 *
 * <pre>
 * format 1
 * key long
 * value tuple(customer:string?,cents:long)
 * index customer string
 * </pre>
 *
 * <p>The row is UTF-8 text, and names in it are URL-encoded. A {@code ?} marks a component that may
 * be null.
 */
public record MapRecord(String name, Shape key, Shape value, SortedMap<String, Shape> indexes) {
  /** All keyspaces that maps need beside their own start so. */
  public static final String RESERVED_PREFIX = "varve.";

  public static final String CATALOG = RESERVED_PREFIX + "maps";

  public static final String INDEX_PREFIX = RESERVED_PREFIX + "index:";
  private static final String FORMAT = "format 1";

  /** Returns null unless a keyspace of this name exists and holds a map. It creates nothing. */
  public static @Nullable MapRecord find(Store store, String name) {
    if (!store.keyspaceNames().containsAll(List.of(CATALOG, name))) {
      return null;
    }
    byte[] row = store.keyspace(CATALOG).get(rowKey(name));
    return row == null ? null : parse(name, row);
  }

  public static byte[] rowKey(String name) {
    return name.getBytes(UTF_8);
  }

  public static String indexKeyspace(String map, String index) {
    return INDEX_PREFIX + ShapeText.escape(map) + ":" + ShapeText.escape(index);
  }

  public static MapRecord parse(String name, byte[] row) {
    List<String> lines = new String(row, UTF_8).lines().toList();
    try {
      if (lines.size() < 3 || !lines.getFirst().equals(FORMAT)) {
        throw new IllegalArgumentException("Not " + FORMAT);
      }
      SortedMap<String, Shape> indexes = new TreeMap<>();
      for (String line : lines.subList(3, lines.size())) {
        String[] words = words(line, "index", 3);
        indexes.put(ShapeText.unescape(words[1]), ShapeText.parse(words[2]));
      }
      Shape key = ShapeText.parse(words(lines.get(1), "key", 2)[1]);
      return new MapRecord(name, key, ShapeText.parse(words(lines.get(2), "value", 2)[1]), indexes);
    } catch (IllegalArgumentException e) {
      throw new StoreException(
          "The codecs of the map %s cannot be read. A later release has recorded them, or their row in %s was changed"
              .formatted(name, CATALOG),
          e);
    }
  }

  public byte[] toRow() {
    StringJoiner lines = new StringJoiner("\n").add(FORMAT).add("key " + key).add("value " + value);
    indexes.forEach((index, shape) -> lines.add("index " + ShapeText.escape(index) + " " + shape));
    return lines.toString().getBytes(UTF_8);
  }

  /** The same with an index, or without it if the shape is null. */
  public MapRecord withIndex(String index, @Nullable Shape shape) {
    SortedMap<String, Shape> changed = new TreeMap<>(indexes);
    changed.compute(index, (_, _) -> shape);
    return new MapRecord(name, key, value, changed);
  }

  /** The keyspaces of its indexes that exist. An index whose keyspace is empty gets built again. */
  public List<Keyspace> indexKeyspaces(Store store) {
    Set<String> existing = store.keyspaceNames();
    return indexes.keySet().stream()
        .map(index -> indexKeyspace(name, index))
        .filter(existing::contains)
        .map(store::keyspace)
        .toList();
  }

  private static String[] words(String line, String first, int count) {
    String[] words = line.split(" ", -1);
    if (words.length != count || !words[0].equals(first)) {
      throw new IllegalArgumentException("Not a line of its kind: " + line);
    }
    return words;
  }
}
