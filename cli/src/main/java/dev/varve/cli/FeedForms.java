package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.Change;
import dev.varve.Store;
import dev.varve.typed.internal.MapRecord;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * The form of each keyspace of a change feed. It follows the codecs that the feed itself records.
 */
final class FeedForms {
  private final Store store;
  private final Notation notation;
  private final Map<String, RowForm> forms = new HashMap<>();

  FeedForms(Store store, Notation notation) {
    this.store = store;
    this.notation = notation;
  }

  static boolean isOfAnIndex(Change change) {
    return change.keyspace().startsWith(MapRecord.INDEX_PREFIX);
  }

  /** Takes every change in order, whether it is printed or not. */
  void follow(Change change) {
    if (change.kind() == Change.Kind.DROP) {
      forms.put(change.keyspace(), RowForm.of(null, notation));
    } else if (change.kind() == Change.Kind.PUT && change.keyspace().equals(MapRecord.CATALOG)) {
      String name = new String(change.key(), UTF_8);
      forms.put(name, RowForm.of(MapRecord.parse(name, change.value()), notation));
    }
  }

  /** Hexadecimal for what no codec reads, such as the end of a range that is no key. */
  Form of(Change change, Function<RowForm, Form> side, byte[] bytes) {
    Form form =
        side.apply(forms.computeIfAbsent(change.keyspace(), it -> RowForm.of(store, it, notation)));
    return isOfAnIndex(change) || (form instanceof TypedForm typed && !typed.reads(bytes))
        ? Notation.hexadecimal()
        : form;
  }
}
