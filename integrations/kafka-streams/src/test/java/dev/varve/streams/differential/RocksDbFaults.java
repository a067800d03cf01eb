package dev.varve.streams.differential;

import java.util.List;

/** Where Kafka's RocksDB stores are wrong, and so cannot be the reference. */
final class RocksDbFaults {
  private RocksDbFaults() {}

  /** Kafka adds one to a prefix with a carry, so a scan of {@code 61ff} also returns {@code 62}. */
  static boolean scansPastPrefix(String prefix, List<String> keys) {
    int end = prefix.length();
    while (end > 0 && prefix.charAt(end - 1) == 0xff) {
      end--;
    }
    if (end == 0 || end == prefix.length()) {
      return false;
    }
    String next = prefix.substring(0, end - 1) + (char) (prefix.charAt(end - 1) + 1);
    return keys.stream().anyMatch(key -> key.startsWith(next) && key.length() < prefix.length());
  }

  /** A transactional key-value store ignores the end of a range whose start is open. */
  static boolean runsPastEnd(Settings settings, String start, String end) {
    return settings.guarantee() == Settings.Guarantee.TRANSACTIONAL_STORES
        && start == null
        && end != null;
  }

  /**
   * A window's time follows its key. If a key and a zero byte start the upper bound of a range,
   * that key's rows can sort after the bound, and are missed.
   */
  static boolean missesPrefixOf(String high, List<String> keys) {
    return high != null && keys.stream().anyMatch(key -> high.startsWith(key + "\0"));
  }

  /** With headers these stores gain an index by key, to which Kafka does not add the old rows. */
  static boolean missesRowsAfterUpgrade(Shape shape, Read read) {
    return (shape == Shape.TUMBLING_ON_CLOSE || shape == Shape.HOPPING_ON_CLOSE)
        && read.call().matches("(?s)(fetch|backwardFetch|WindowKeyQuery)\\[.*");
  }

  /**
   * In Kafka 4.3, its stores with headers know no query of the second kind. Varve's answer them.
   */
  static boolean couldNotAnswer(Transcript.Line line) {
    return !Isolation.EXISTS
        && line.channel() == Transcript.Channel.QUERY
        && line.text().contains(": UNKNOWN_QUERY_TYPE");
  }

  /**
   * After an upgrade to headers a get rewrites its row and so moves the position, even to a record
   * of another topic. In Kafka 4.3, a global store forgets its position at any restart.
   */
  static boolean spoilsPositionsAtRestart(Shape shape, boolean hasUpgraded) {
    return hasUpgraded || (!Isolation.EXISTS && shape == Shape.GLOBAL_TABLE_JOINS);
  }

  /** Kafka wraps this store in an adapter to headers, and so converts each old value twice. */
  static boolean garblesValuesOnUpgrade(Shape shape) {
    return shape == Shape.SESSION_ON_CLOSE;
  }

  /**
   * A segment's folder is named by its start, so with another length of segment Kafka opens empty
   * ones. The reference is then rebuilt from its changelog, which gives the rows it should have
   * kept as long as none has expired.
   */
  static boolean losesRowsAt(Step.Restart restart) {
    return restart.state() == Step.State.RESEGMENTED;
  }
}
