package dev.varve.internal.stats;

import dev.varve.spi.StoreEvent;
import java.nio.file.Path;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** A {@link StoreEvent} in a flight recording. It is committed when the work has ended. */
@Name("dev.varve.StoreEvent")
@Label("Store Event")
@Category("Varve")
@StackTrace(false)
final class RecorderEvent extends Event {
  @Label("Store")
  String store = "";

  @Label("Type")
  @Description("flush, compaction, stall, failure, resume or leak")
  String type = "";

  @Label("Description")
  String description = "";

  @Label("Keyspace")
  @Nullable String keyspace;

  @Label("Read")
  @DataAmount
  long bytesRead;

  @Label("Written")
  @DataAmount
  long bytesWritten;

  @Label("Time Taken")
  @Timespan
  long timeTaken;

  static void record(Path store, String type, StoreEvent source) {
    RecorderEvent event = new RecorderEvent();
    if (event.isEnabled()) {
      event.store = store.toString();
      event.type = type;
      event.description = source.description();
      event.keyspace = source.keyspace().orElse(null);
      event.bytesRead = source.bytesRead();
      event.bytesWritten = source.bytesWritten();
      event.timeTaken = source.duration().toNanos();
      event.commit();
    }
  }
}
