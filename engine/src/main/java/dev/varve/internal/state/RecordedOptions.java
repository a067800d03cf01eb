package dev.varve.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.error.StoreException;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reconciles the options that a keyspace is given with those that the manifest records. */
public final class RecordedOptions {
  private static final String MERGER = " merger=";

  private RecordedOptions() {}

  /** Those given to the open, and otherwise the recorded ones. */
  public static KeyspaceOptions inEffect(Options options, KeyspaceInfo keyspace) {
    KeyspaceOptions given = options.keyspaces().get(keyspace.name());
    return withMerger(given != null ? given : of(keyspace), keyspace, null);
  }

  /** The recorded options, without the merger. */
  public static KeyspaceOptions of(KeyspaceInfo keyspace) {
    return keyspace.options().isEmpty()
        ? KeyspaceOptions.defaults()
        : KeyspaceOptions.parse(keyspace.options());
  }

  /**
   * Options that leave the merger out keep it, since the operands need it.
   *
   * @param known the merger that the keyspace has now, if it is open and has one
   * @throws StoreException if they have a merger other than the recorded one
   */
  static KeyspaceOptions withMerger(
      KeyspaceOptions given, KeyspaceInfo keyspace, @Nullable Merger known) {
    String name = given.mergerName().orElse(keyspace.merger());
    if (!keyspace.merger().isEmpty() && !name.equals(keyspace.merger())) {
      throw new StoreException(
          "The keyspace "
              + keyspace.name()
              + " uses the merger "
              + keyspace.merger()
              + ", not "
              + name);
    }
    if (name.isEmpty() || given.merger().isPresent()) {
      return given;
    } else if (known != null) {
      return given.withMerger(known);
    }
    return given.mergerName().isPresent()
        ? given
        : KeyspaceOptions.parse(given + MERGER + URLEncoder.encode(name, UTF_8));
  }

  /**
   * The changes that make the manifest record a keyspace's options, where it does not yet. A name
   * with no merger behind it may be mistyped, and is left out.
   */
  @SuppressWarnings("ReferenceEquality") // Most keyspaces have the defaults, and need no text.
  public static List<Edit.Change> toRecord(KeyspaceOptions options, KeyspaceInfo keyspace) {
    List<Edit.Change> changes = new ArrayList<>();
    options
        .merger()
        .map(Merger::name)
        .filter(name -> !name.equals(keyspace.merger()))
        .ifPresent(name -> changes.add(new Edit.SetMerger(keyspace.id(), name)));
    String text = options == KeyspaceOptions.defaults() ? "" : textOf(options);
    if (!text.equals(keyspace.options())) {
      changes.add(new Edit.SetOptions(keyspace.id(), text));
    }
    return changes;
  }

  static KeyspaceOptions withoutMerger(KeyspaceOptions options) {
    return KeyspaceOptions.parse(textOf(options));
  }

  private static String textOf(KeyspaceOptions options) {
    String text = options.toString().replaceFirst(MERGER + "\\S+", "");
    return text.equals(KeyspaceOptions.defaults().toString()) ? "" : text;
  }
}
