package dev.varve.internal.version;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Encodes an {@link Edit.Keep}. Each list is a count and then its items. Fields are varints unless
 * a type is given.
 *
 * <pre>
 * keep:    | list of segments | list of commits |
 * segment: | after | last | list of logs |
 * log:     | log number | file number | salt: u64 | bytes |
 * commit:  | first | last | list of parts |
 * part:    | kind | keyspace | its name: text | key range | list of tables |
 * table:   | a section with tag 0 that holds a table info |
 * </pre>
 *
 * <p>The kinds are 1 for a drop, 2 for an ingest and 3 for a range delete.
 */
final class KeepCodec {
  private KeepCodec() {}

  static void encode(Edit.Keep keep, Encoder out) {
    putList(
        out,
        keep.segments(),
        segment -> {
          out.putVarint(segment.after()).putVarint(segment.last());
          putList(
              out,
              segment.logs(),
              log ->
                  out.putVarint(log.log())
                      .putVarint(log.number())
                      .putLong(log.salt())
                      .putVarint(log.bytes()));
        });
    putList(
        out,
        keep.commits(),
        commit -> {
          out.putVarint(commit.first()).putVarint(commit.last());
          putList(out, commit.parts(), part -> encode(part, out));
        });
  }

  static Edit.Keep decode(Decoder in) {
    return new Edit.Keep(
        getList(
            in,
            () ->
                new KeptChanges.Segment(
                    sequence(in),
                    sequence(in),
                    getList(
                        in,
                        () ->
                            new KeptChanges.Log(
                                in.getCount(), in.getCount(), in.getLong(), in.getCount())))),
        getList(
            in,
            () ->
                new KeptChanges.Unlogged(
                    sequence(in), sequence(in), getList(in, () -> decodePart(in)))));
  }

  private static void encode(KeptChanges.Part part, Encoder out) {
    out.putVarint(part.kind()).putVarint(part.keyspace()).putString(part.name());
    out.putRange(part.range().start().toBytes(), part.range().storedLimit());
    putList(out, part.tables(), table -> out.putSection(0, table::encode));
  }

  private static KeptChanges.Part decodePart(Decoder in) {
    int kind = in.getTag();
    if (kind < KeptChanges.Part.DROP || kind > KeptChanges.Part.DELETE_RANGE) {
      throw in.newerFormat("a kept commit of kind " + kind);
    }
    return new KeptChanges.Part(
        kind,
        in.getInt(Integer.MAX_VALUE),
        in.getString(),
        KeyRange.stored(
            in.getBytes(KeyRange.MAX_BOUND_BYTES), in.getBytes(KeyRange.MAX_BOUND_BYTES)),
        getList(
            in,
            () -> {
              in.skipUnknown(in.getTag());
              return TableInfo.decode(in.getSection());
            }));
  }

  private static long sequence(Decoder in) {
    return in.getVarint(Limits.MAX_SEQUENCE);
  }

  private static <T> void putList(Encoder out, List<T> items, Consumer<T> put) {
    out.putVarint(items.size());
    items.forEach(put);
  }

  private static <T> List<T> getList(Decoder in, Supplier<T> get) {
    List<T> items = new ArrayList<>();
    for (long left = in.getCount(); left > 0; left--) {
      items.add(get.get());
    }
    return List.copyOf(items);
  }
}
