package dev.varve.internal.assembly;

import dev.varve.internal.state.Callbacks;
import dev.varve.io.Platform;

/**
 * Runs the engine's static initializers at the first open. A class whose initializer meets a full
 * heap or stack is unusable for the life of the JVM, so none may wait for the first flush or read.
 */
final class Initializers {
  /** The classes that have one, apart from those of the tools. A test keeps both lists whole. */
  static final String CLASSES =
      """
      Bounds Keyspace internal.assembly.SharedResources internal.block.BlockBuilder
      internal.block.Codecs$1 internal.block.Codecs$Lz4 internal.cache.BlockCache
      internal.cache.BlockCache$Queue internal.cache.EvictionQueues$1
      internal.compaction.Compaction$1 internal.compaction.Output$Files internal.entry.Destination
      internal.entry.Expiry internal.entry.HeapVersion internal.entry.Key internal.entry.KeyRange
      internal.entry.NumberMap internal.io.Decoder internal.io.EmptyFolders internal.io.Encoder
      internal.io.FileName internal.io.FileName$1 internal.io.FileType
      internal.io.StoreDirectory$Numbered internal.log.RecordReader$Reads internal.log.RecordWriter
      internal.manifest.Reserve internal.pacing.Pacer internal.policy.Evacuation
      internal.policy.Plan$Action internal.policy.Scope internal.rangedel.Fragments
      internal.read.Lookahead internal.read.Lookup$Outcome internal.read.RangeCursor
      internal.read.RangeCursor$Position internal.recovery.Ownership$1
      internal.recovery.Ownership$Start internal.recovery.Recovery$1 internal.state.ReaderSlots
      internal.table.Origin internal.table.Prefetch$Guess internal.table.RowSamples
      internal.table.TableCheck$Verdict internal.table.TableRun internal.tree.BlobFiles
      internal.tree.BlobUses internal.tree.Totals internal.tree.Tree internal.txn.Reruns
      internal.wal.WriteAheadLog internal.work.Mutex internal.work.Scheduler$Lane
      internal.work.Worker$Progress internal.write.CommitPipeline io.Channels io.FileSystem$Kind
      io.FileSystem$Mode io.LinuxAbi io.Memory io.NioErrors io.OpenFile$Advice io.Platform
      io.PortableFileSystem$1 io.PortableLock io.SlabTable options.Budget options.Compression
      options.Durability options.KeyspaceOptions options.Layout options.Layout$Kind options.Options
      options.ReadMode options.Tuning spi.BuiltInMerger
      """;

  /** Those that make system calls. */
  static final String LINUX_CLASSES =
      """
      io.Descriptor io.Inode io.Libc$Capturing io.Libc$Messages io.Libc$Plain io.LinuxDirectory io.LinuxFile$1
      io.LinuxFileSystem$1 io.LinuxMapping io.LinuxRing io.Pages io.RingParameters$Field
      io.Syscall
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
