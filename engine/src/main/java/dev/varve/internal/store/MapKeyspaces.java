package dev.varve.internal.store;

/**
 * The keyspaces that typed maps keep beside their rows. A copy of only some of a store's rows must
 * keep the catalog whole and leave the indexes empty. A map then builds them again.
 *
 * <p>The names repeat those in {@code MapRecord}, since neither layer may import the other.
 */
public final class MapKeyspaces {
  /** It has a row for each map, with its codecs and the names of its indexes. */
  public static final String CATALOG = "varve.maps";

  private MapKeyspaces() {}

  public static boolean isIndex(String keyspace) {
    return keyspace.startsWith("varve.index:");
  }
}
