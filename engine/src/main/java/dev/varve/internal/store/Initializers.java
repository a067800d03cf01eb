package dev.varve.internal.store;

import dev.varve.internal.state.Callbacks;
import dev.varve.io.Platform;

/**
 * Runs the engine's static initializers at the first open. A class whose initializer meets a full
 * heap or stack is unusable for the life of the JVM, so none may wait for the first flush or read.
 */
final class Initializers {
  /**
   * The classes that have a static initializer, except those of the tools and of typed maps. A test
   * checks that this list and the next are complete.
   */
  static final String CLASSES =
      """
      Bounds Keyspace internal.block.BlockBuilder internal.block.Codecs$1 internal.block.Codecs$Lz4
      internal.block.Decompressor internal.compaction.Compaction$1 internal.compaction.OperandFolder
      internal.compaction.Output$Files internal.entry.Destination
      internal.entry.ByteForm internal.state.OperandCheck internal.entry.Expiry
      internal.entry.Footprint internal.entry.Fragments internal.entry.HeapEntry internal.entry.Key
      internal.entry.KeyRange internal.entry.NumberMap internal.io.Decoder internal.io.EmptyFolders
      internal.io.Encoder internal.io.FileName internal.io.FileType internal.io.ReadPoller
      internal.io.RecordReader$Reads internal.io.RecordWriter internal.io.StoreDirectory$Numbered
      internal.memory.BlockCache internal.memory.BlockCache$Queue internal.memory.CachePage
      internal.memory.EvictionQueues$1 internal.memory.Pin internal.memory.ScratchBuffers
      internal.memtable.NewerKeys$Outcome internal.policy.BlobGarbageCollection
      internal.policy.Plan$Action internal.policy.Scope internal.read.BatchLookahead
      internal.read.KeySearch$Outcome internal.read.RangeCursor internal.read.RangeCursor$Position
      internal.scheduler.Mutex internal.scheduler.Scheduler$Lane internal.scheduler.Worker$Progress
      internal.state.LiveKeyspace internal.state.Precondition internal.state.ReaderSlots
      internal.store.Ownership$1 internal.store.Ownership$Start internal.store.Recovery$1
      internal.store.SharedResources internal.table.BatchPrefetch$Guess internal.table.Origin
      internal.table.RowSamples internal.table.TableRun internal.version.BlobFiles
      internal.version.BlobUses internal.version.Reserve internal.version.Totals
      internal.version.Tree internal.write.CommitQueue internal.write.SyncTurns internal.write.Pacer
      internal.write.WriteAheadLog io.Channels io.FileSystem$Kind io.FileSystem$Mode io.LinuxAbi
      io.Memory io.MemoryFileSystem io.NioErrors io.OpenFile$Advice io.Platform io.PortableFileSystem$1 io.PortableLock
      io.SlabTable options.Budget options.Compression options.Durability options.KeyspaceOptions
      options.Layout options.Layout$Kind options.Options options.ReadMode options.Tuning
      spi.BuiltInMerger internal.scheduler.Carriers internal.table.Table internal.entry.Limits
      internal.table.LiveFile internal.block.PackedRows internal.write.KeySignature
      internal.block.Dictionaries internal.state.LiveVersion$Member internal.version.KeptChanges
      internal.stats.SlowCalls internal.stats.SlowCalls$Cause Store Change$Kind backup.Prune
      internal.scheduler.Gate
      """;

  /** Those that make system calls. */
  static final String LINUX_CLASSES =
      """
      io.Descriptor io.Inode io.Libc$Capturing io.Libc$Messages io.Libc$Plain io.LinuxDirectory
      io.LinuxFile$1 io.LinuxFileSystem$1 io.LinuxMapping io.Pages io.RingParameters$Field
      io.RingQueues io.Syscall
      """;

  private static volatile boolean haveRun;

  private Initializers() {}

  static void runOnce() {
    if (!haveRun) {
      boolean isNative = !Platform.fileSystem().equals(Platform.portableFileSystem());
      for (String name : (CLASSES + (isNative ? LINUX_CLASSES : "")).strip().split("\\s+", -1)) {
        try {
          Class.forName("dev.varve." + name);
        } catch (ClassNotFoundException removedByAShrinker) {
          // Nothing uses it then.
        }
      }
      // The JDK initializes its classes for scoped values at their first use.
      Callbacks callbacks = new Callbacks();
      callbacks.call(callbacks::isInside);
      haveRun = true;
    }
  }
}
