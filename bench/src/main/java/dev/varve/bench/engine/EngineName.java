package dev.varve.bench.engine;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An engine as {@code --engines} names it, such as {@code rocksdb@9.7.3}.
 *
 * @param version null for the one that comes with the lab
 */
public record EngineName(String kind, @Nullable String version) {
  public static EngineName parse(String label) {
    String[] parts = label.split("@", 2);
    return new EngineName(parts[0].toLowerCase(Locale.ROOT), parts.length == 1 ? null : parts[1]);
  }

  /** Whether a name in an option refers to this engine, either exactly or without a version. */
  public boolean answersTo(String name) {
    return name.equals(kind) || name.equals(toString());
  }

  @Override
  public String toString() {
    return version == null ? kind : kind + "@" + version;
  }
}
