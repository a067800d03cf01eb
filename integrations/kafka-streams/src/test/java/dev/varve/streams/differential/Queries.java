package dev.varve.streams.differential;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.TimestampedKeyQuery;
import org.apache.kafka.streams.query.TimestampedRangeQuery;
import org.apache.kafka.streams.query.WindowKeyQuery;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.KeyValueStore;

/** Both kinds of interactive query, put to a store as {@code KafkaStreams} puts them. */
record Queries(
    StateStore store,
    IsolationLevel level,
    Reads drawn,
    PositionBound bound,
    boolean showsPositions) {
  List<Read> all() {
    List<Read> reads = new ArrayList<>(drawn.of(Isolation.view(store, level)));
    if (showsPositions) {
      reads.add(Read.of("getPosition", store::getPosition));
    }
    String key = drawn.key;
    String keys = Text.of(drawn.low) + ", " + Text.of(drawn.high);
    String times = drawn.from.toEpochMilli() + ", " + drawn.to.toEpochMilli();
    if (store instanceof KeyValueStore) {
      RangeQuery<String, ?> range = RangeQuery.withRange(drawn.low, drawn.high);
      reads.add(ask(KeyQuery.withKey(key), Text.of(key)));
      reads.add(ask(KeyQuery.withKey(key).skipCache(), Text.of(key) + ", past the cache"));
      reads.add(ask(TimestampedKeyQuery.withKey(key), Text.of(key)));
      if (drawn.comparesAscending()) {
        reads.add(ask(range, keys));
        reads.add(ask(TimestampedRangeQuery.withRange(drawn.low, drawn.high), keys));
      }
      if (drawn.comparesDescending()) {
        reads.add(ask(range.withDescendingKeys(), keys + ", descending"));
      }
    } else {
      reads.add(
          ask(
              WindowKeyQuery.withKeyAndWindowStartRange(key, drawn.from, drawn.to),
              Text.of(key) + ", " + times));
      reads.add(ask(WindowRangeQuery.withWindowStartRange(drawn.from, drawn.to), times));
      reads.add(ask(WindowRangeQuery.withKey(key), Text.of(key)));
    }
    return reads;
  }

  private Read ask(Query<?> query, String arguments) {
    return new Read(
        query.getClass().getSimpleName() + "[" + arguments + "] from " + Text.of(bound.position()),
        () -> {
          QueryResult<?> result = store.query(query, bound, Isolation.config(level));
          // The message of a failure names the store's class.
          String answer =
              result.isSuccess()
                  ? Text.ofResult(result.getResult())
                  : result.getFailureReason().name();
          return showsPositions ? answer + " at position " + Text.of(result.getPosition()) : answer;
        });
  }
}
