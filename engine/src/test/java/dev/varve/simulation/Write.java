package dev.varve.simulation;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Transaction;
import dev.varve.internal.entry.Expiry;
import java.util.NavigableMap;

/** One write, as the store and the model each take it. */
sealed interface Write {
  String keyspace();

  /** The keys that it touches. */
  Span span();

  void addTo(Batch batch, Keyspace target);

  void addTo(Transaction transaction, Keyspace target);

  /** Makes the write by itself, with no batch. */
  void sendTo(Keyspace target);

  void applyTo(NavigableMap<String, Cell> cells);

  record Put(String keyspace, String key, Row row) implements Write {
    Put(String keyspace, String key, String value) {
      this(keyspace, key, new Row(value, Expiry.NEVER));
    }

    @Override
    public Span span() {
      return Span.only(key);
    }

    @Override
    public void addTo(Batch batch, Keyspace target) {
      if (row.expires()) {
        batch.put(target, Text.bytes(key), Text.bytes(row.value()), row.instant());
      } else {
        batch.put(target, Text.bytes(key), Text.bytes(row.value()));
      }
    }

    @Override
    public void addTo(Transaction transaction, Keyspace target) {
      if (row.expires()) {
        transaction.put(target, Text.bytes(key), Text.bytes(row.value()), row.instant());
      } else {
        transaction.put(target, Text.bytes(key), Text.bytes(row.value()));
      }
    }

    @Override
    public void sendTo(Keyspace target) {
      if (row.expires()) {
        target.put(Text.bytes(key), Text.bytes(row.value()), row.instant());
      } else {
        target.put(Text.bytes(key), Text.bytes(row.value()));
      }
    }

    @Override
    public void applyTo(NavigableMap<String, Cell> cells) {
      cells.put(key, Cell.of(row));
    }

    @Override
    public String toString() {
      return "put " + keyspace + " " + Text.show(key) + " " + row;
    }
  }

  record Merge(String keyspace, String key, Row row) implements Write {
    @Override
    public Span span() {
      return Span.only(key);
    }

    @Override
    public void addTo(Batch batch, Keyspace target) {
      if (row.expires()) {
        batch.merge(target, Text.bytes(key), Text.bytes(row.value()), row.instant());
      } else {
        batch.merge(target, Text.bytes(key), Text.bytes(row.value()));
      }
    }

    @Override
    public void addTo(Transaction transaction, Keyspace target) {
      if (row.expires()) {
        transaction.merge(target, Text.bytes(key), Text.bytes(row.value()), row.instant());
      } else {
        transaction.merge(target, Text.bytes(key), Text.bytes(row.value()));
      }
    }

    @Override
    public void sendTo(Keyspace target) {
      if (row.expires()) {
        target.merge(Text.bytes(key), Text.bytes(row.value()), row.instant());
      } else {
        target.merge(Text.bytes(key), Text.bytes(row.value()));
      }
    }

    @Override
    public void applyTo(NavigableMap<String, Cell> cells) {
      cells.put(key, cells.getOrDefault(key, Cell.EMPTY).with(row));
    }

    @Override
    public String toString() {
      return "merge " + keyspace + " " + Text.show(key) + " " + row;
    }
  }

  record Delete(String keyspace, String key) implements Write {
    @Override
    public Span span() {
      return Span.only(key);
    }

    @Override
    public void addTo(Batch batch, Keyspace target) {
      batch.delete(target, Text.bytes(key));
    }

    @Override
    public void addTo(Transaction transaction, Keyspace target) {
      transaction.delete(target, Text.bytes(key));
    }

    @Override
    public void sendTo(Keyspace target) {
      target.delete(Text.bytes(key));
    }

    @Override
    public void applyTo(NavigableMap<String, Cell> cells) {
      cells.remove(key);
    }

    @Override
    public String toString() {
      return "delete " + keyspace + " " + Text.show(key);
    }
  }

  record DeleteRange(String keyspace, Span span) implements Write {
    @Override
    public void addTo(Batch batch, Keyspace target) {
      batch.deleteRange(target, span.toRange());
    }

    @Override
    public void addTo(Transaction transaction, Keyspace target) {
      transaction.deleteRange(target, span.toRange());
    }

    @Override
    public void sendTo(Keyspace target) {
      target.deleteRange(span.toRange());
    }

    @Override
    public void applyTo(NavigableMap<String, Cell> cells) {
      span.of(cells).clear();
    }

    @Override
    public String toString() {
      return "delete " + keyspace + " " + span;
    }
  }
}
