package dev.varve.internal.version;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;
import dev.varve.options.KeyspaceOptions;
import java.util.ArrayList;
import java.util.List;

/**
 * Encodes an edit as a list of sections, one for each change. All tags so far are odd, so a reader
 * must understand them. Fields are varints unless a type is given.
 *
 * <pre>
 *  1 identity:      | store id: u64 | next file number | next keyspace id |
 *  3 flushed:       | last sequence number in tables | first log, or 0 for none |
 *  5 seal:          | log | its end |
 *  7 add keyspace:  | id | name: text |
 *  9 add table:     | keyspace | level | run | table info |
 * 11 remove table:  | keyspace | file number |
 * 13 time:          | millis: i64 | is custom: 0 or 1 |
 *                   | trusted: i64 | doubted: i64 | doubted for millis: i64 |
 * 15 set merger:    | keyspace | name: text |
 * 17 drop keyspace: | id |
 * 19 add blob file: | keyspace | file number | salt: u64 | file size | codec |
 * 21 delete range:  | keyspace | key range | sequence number |
 * 23 set options:   | keyspace | options: text |
 * 25 drop sequence: | sequence number |
 * 27 retention:     | bytes, or 0 to forget all kept changes |
 * 29 keep:          | segments | commits |
 * </pre>
 *
 * <p>{@link Edit} says what the fields mean. {@link TableInfo} has the layout of a table info, and
 * {@link KeepCodec} that of a keep. Options are the text of {@code KeyspaceOptions.toString()}
 * without the merger. Version 2 added the tags from 21 on, the last three fields of the time, and
 * level 16, the quarantine.
 */
public final class EditCodec {
  private static final int IDENTITY = 1;
  private static final int FLUSHED = 3;
  private static final int SEAL = 5;
  private static final int ADD_KEYSPACE = 7;
  private static final int ADD_TABLE = 9;
  private static final int REMOVE_TABLE = 11;
  private static final int TIME = 13;
  private static final int SET_MERGER = 15;
  private static final int DROP_KEYSPACE = 17;
  private static final int ADD_BLOB = 19;
  private static final int DELETE_RANGE = 21;
  private static final int SET_OPTIONS = 23;
  private static final int DROP_SEQUENCE = 25;
  private static final int RETENTION = 27;
  private static final int KEEP = 29;

  private EditCodec() {}

  public static Encoder encode(Edit edit) {
    Encoder out = new Encoder();
    for (Edit.Change change : edit.changes()) {
      switch (change) {
        case Edit.Identity it ->
            out.putSection(
                IDENTITY,
                body ->
                    body.putLong(it.storeId())
                        .putVarint(it.nextFileNumber())
                        .putVarint(it.nextKeyspaceId()));
        case Edit.Flushed it ->
            out.putSection(
                FLUSHED, body -> body.putVarint(it.lastSequence()).putVarint(it.firstLog()));
        case Edit.Seal it ->
            out.putSection(SEAL, body -> body.putVarint(it.log()).putVarint(it.end()));
        case Edit.AddKeyspace it ->
            out.putSection(ADD_KEYSPACE, body -> body.putVarint(it.id()).putString(it.name()));
        case Edit.Time it ->
            out.putSection(
                TIME,
                body ->
                    body.putLong(it.millis())
                        .putVarint(it.isCustom() ? 1 : 0)
                        .putLong(it.trusted())
                        .putLong(it.doubted())
                        .putLong(it.doubtedForMillis()));
        case Edit.SetMerger it ->
            out.putSection(SET_MERGER, body -> body.putVarint(it.keyspace()).putString(it.name()));
        case Edit.SetOptions it ->
            out.putSection(SET_OPTIONS, body -> body.putVarint(it.keyspace()).putString(it.text()));
        case Edit.DropSequence it ->
            out.putSection(DROP_SEQUENCE, body -> body.putVarint(it.sequence()));
        case Edit.Retention it -> out.putSection(RETENTION, body -> body.putVarint(it.bytes()));
        case Edit.Keep it -> out.putSection(KEEP, body -> KeepCodec.encode(it, body));
        case Edit.DropKeyspace it -> out.putSection(DROP_KEYSPACE, body -> body.putVarint(it.id()));
        case Edit.DeleteRange it ->
            out.putSection(
                DELETE_RANGE,
                body ->
                    body.putVarint(it.keyspace())
                        .putRange(it.range().start().toBytes(), it.range().storedLimit())
                        .putVarint(it.sequence()));
        case Edit.AddTable it ->
            out.putSection(
                ADD_TABLE,
                body ->
                    it.table()
                        .encode(
                            body.putVarint(it.keyspace())
                                .putVarint(it.level())
                                .putVarint(it.run())));
        case Edit.AddBlob it ->
            out.putSection(ADD_BLOB, body -> it.file().encode(body.putVarint(it.keyspace())));
        case Edit.RemoveTable it ->
            out.putSection(
                REMOVE_TABLE, body -> body.putVarint(it.keyspace()).putVarint(it.number()));
      }
    }
    return out;
  }

  public static Edit decode(Decoder in) {
    List<Edit.Change> changes = new ArrayList<>();
    while (in.hasMore()) {
      int tag = in.getTag();
      Decoder body = in.getSection();
      switch (tag) {
        case IDENTITY ->
            changes.add(new Edit.Identity(body.getLong(), body.getCount(), keyspaceId(body)));
        case FLUSHED ->
            changes.add(new Edit.Flushed(body.getVarint(Limits.MAX_SEQUENCE), body.getCount()));
        case SEAL -> changes.add(new Edit.Seal(body.getCount(), body.getCount()));
        case ADD_KEYSPACE -> changes.add(new Edit.AddKeyspace(keyspaceId(body), body.getString()));
        case TIME -> changes.add(decodeTime(body));
        case SET_MERGER -> changes.add(new Edit.SetMerger(keyspaceId(body), body.getString()));
        case SET_OPTIONS -> changes.add(decodeOptions(body));
        case DROP_SEQUENCE ->
            changes.add(new Edit.DropSequence(body.getVarint(Limits.MAX_SEQUENCE)));
        case RETENTION -> changes.add(new Edit.Retention(body.getVarint(Long.MAX_VALUE)));
        case KEEP -> changes.add(KeepCodec.decode(body));
        case DROP_KEYSPACE -> changes.add(new Edit.DropKeyspace(keyspaceId(body)));
        case ADD_TABLE ->
            changes.add(
                new Edit.AddTable(
                    keyspaceId(body),
                    body.getInt(Tree.MAX_LEVELS - 1),
                    body.getCount(),
                    TableInfo.decode(body)));
        case ADD_BLOB -> changes.add(new Edit.AddBlob(keyspaceId(body), BlobInfo.decode(body)));
        case REMOVE_TABLE -> changes.add(new Edit.RemoveTable(keyspaceId(body), body.getCount()));
        case DELETE_RANGE -> changes.add(decodeDeleteRange(body));
        default -> in.skipUnknown(tag);
      }
    }
    return new Edit(changes);
  }

  /** Version 1 has only the first two fields, and sets the flag for any custom clock. */
  private static Edit.Time decodeTime(Decoder in) {
    long millis = in.getLong();
    boolean isCustom = in.getInt(1) == 1;
    return in.hasMore()
        ? new Edit.Time(millis, isCustom, in.getLong(), in.getLong(), in.getLong())
        : new Edit.Time(millis, isCustom);
  }

  private static Edit.SetOptions decodeOptions(Decoder in) {
    Edit.SetOptions options = new Edit.SetOptions(keyspaceId(in), in.getString());
    try {
      var _ = KeyspaceOptions.parse(options.text());
    } catch (IllegalArgumentException e) {
      throw in.newerFormat("the options '" + options.text() + "'");
    }
    return options;
  }

  private static Edit.DeleteRange decodeDeleteRange(Decoder in) {
    int keyspace = keyspaceId(in);
    KeyRange range =
        KeyRange.stored(
            in.getBytes(KeyRange.MAX_BOUND_BYTES), in.getBytes(KeyRange.MAX_BOUND_BYTES));
    if (range.isEmpty()) {
      throw in.damaged("a deleted range is empty");
    }
    return new Edit.DeleteRange(keyspace, range, in.getVarint(Limits.MAX_SEQUENCE));
  }

  private static int keyspaceId(Decoder in) {
    return in.getInt(Integer.MAX_VALUE - 1);
  }
}
