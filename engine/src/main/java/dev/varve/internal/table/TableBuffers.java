package dev.varve.internal.table;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.block.Compressor;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import org.jspecify.annotations.Nullable;

/** What a job needs to write tables, one after another: two pages and a compressor. */
public final class TableBuffers implements AutoCloseable {
  private final PagePool pool;
  private final Compressor compressor;
  private @Nullable Page work;
  private @Nullable Page output;

  public TableBuffers(PagePool pool, TableSettings settings) {
    this.pool = pool;
    compressor = new Compressor(settings.compression(), settings.compressionLevel());
    try {
      work = pool.take();
      output = pool.take();
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  Page work() {
    return requireNonNull(work);
  }

  Page output() {
    return requireNonNull(output);
  }

  Compressor compressor() {
    return compressor;
  }

  @Override
  public void close() {
    if (work != null) {
      pool.release(work);
      work = null;
    }
    if (output != null) {
      pool.release(output);
      output = null;
    }
    compressor.close();
  }
}
