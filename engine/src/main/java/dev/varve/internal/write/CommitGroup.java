package dev.varve.internal.write;

import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.scheduler.Padded;
import dev.varve.internal.write.CommitQueue.Request;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The working state of a commit of one batch or several. The write lock guards it. */
final class CommitGroup extends Padded {
  /** The batches that are being committed together. */
  final List<WriteBatch> batches = new ArrayList<>();

  /** The requests that those batches came with, if they were queued. */
  final List<Request> members = new ArrayList<>();

  final BatchReader writes = new BatchReader();

  /** The memory that the batches asked for. */
  long bytesWanted;

  /** The last write that was applied. */
  long published;

  /** The bytes of memtables that the pacer has not been told of. */
  long unpacedBytes;

  /** The failure that ended the commit, if its batches may have reached the log. */
  @Nullable Throwable doubt;
}
