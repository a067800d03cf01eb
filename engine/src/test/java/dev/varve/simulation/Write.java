package dev.varve.simulation;

import dev.varve.Batch;
import dev.varve.Keyspace;
import java.util.NavigableMap;

/** One write, as the store and the model each take it. */
sealed interface Write {
  String keyspace();

  void addTo(Batch batch, Keyspace target);

  /** Makes the write by itself, with no batch. */
  void sendTo(Keyspace target);

  void applyTo(NavigableMap<String, String> rows);

  record Put(String keyspace, String key, String value) implements Write {
    @Override
    public void addTo(Batch batch, Keyspace target) {
      batch.put(target, Text.bytes(key), Text.bytes(value));
    }

    @Override
    public void sendTo(Keyspace target) {
      target.put(Text.bytes(key), Text.bytes(value));
    }

    @Override
    public void applyTo(NavigableMap<String, String> rows) {
      rows.put(key, value);
    }

    @Override
    public String toString() {
      return "put " + keyspace + " " + Text.show(key) + " " + Text.show(value);
    }
  }

  record Delete(String keyspace, String key) implements Write {
    @Override
    public void addTo(Batch batch, Keyspace target) {
      batch.delete(target, Text.bytes(key));
    }

    @Override
    public void sendTo(Keyspace target) {
      target.delete(Text.bytes(key));
    }

    @Override
    public void applyTo(NavigableMap<String, String> rows) {
      rows.remove(key);
    }

    @Override
    public String toString() {
      return "delete " + keyspace + " " + Text.show(key);
    }
  }
}
