package dev.varve.flink;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;
import org.apache.flink.runtime.state.KeyedBackendSerializationProxy;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;

/**
 * What a checkpoint says beside the files of its store.
 *
 * <pre>
 * | "VarveFlk" | format: i32 | the store's time: i64 | serializers | each state's TTL: i64 |
 * </pre>
 *
 * <p>Numbers are big-endian, the format is 1, and times are in milliseconds. The serializers are
 * Flink's {@link KeyedBackendSerializationProxy}. A TTL is the one by which the state's rows got
 * their expiry: 0 for none, and -1 if subtasks differed.
 */
record Metadata<K>(
    long timeMillis, KeyedBackendSerializationProxy<K> serializers, List<Lifetime> lifetimes) {
  private static final long MAGIC = ByteBuffer.wrap("VarveFlk".getBytes(US_ASCII)).getLong();
  private static final int FORMAT = 1;

  static <K> Metadata<K> of(StateTables<K> tables, long timeMillis) {
    List<StateMetaInfoSnapshot> states =
        tables.all().stream().map(it -> it.info().snapshot()).toList();
    return new Metadata<>(
        timeMillis,
        new KeyedBackendSerializationProxy<>(
            tables.layout.keys(), states, /* compression= */ false),
        tables.all().stream().map(StateTable::lifetime).toList());
  }

  static <K> Metadata<K> read(InputStream stream, ClassLoader classLoader) throws IOException {
    DataInputViewStreamWrapper in = new DataInputViewStreamWrapper(stream);
    if (in.readLong() != MAGIC) {
      throw new IOException(
          "The checkpoint or native savepoint is another backend's. To move a job to Varve, restore"
              + " it from a savepoint in the canonical format");
    }
    int format = in.readInt();
    if (format != FORMAT) {
      throw new IOException(
          "The checkpoint has the format %d of a later Varve, and this one reads %d"
              .formatted(format, FORMAT));
    }
    long timeMillis = in.readLong();
    KeyedBackendSerializationProxy<K> serializers =
        new KeyedBackendSerializationProxy<>(classLoader);
    serializers.read(in);
    List<Lifetime> lifetimes = new ArrayList<>();
    while (lifetimes.size() < serializers.getStateMetaInfoSnapshots().size()) {
      lifetimes.add(new Lifetime(in.readLong()));
    }
    return new Metadata<>(timeMillis, serializers, lifetimes);
  }

  void write(OutputStream stream) throws IOException {
    DataOutputViewStreamWrapper out = new DataOutputViewStreamWrapper(stream);
    out.writeLong(MAGIC);
    out.writeInt(FORMAT);
    out.writeLong(timeMillis);
    serializers.write(out);
    for (Lifetime lifetime : lifetimes) {
      out.writeLong(lifetime.ttlMillis());
    }
  }
}
