package dev.varve.internal.table;

import dev.varve.internal.block.Compressor;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.options.Compression;
import java.util.ArrayList;
import java.util.List;

/** What a job needs to write tables, one after another: two pages and a compressor. */
public final class TableBuffers implements AutoCloseable {
  private final PagePool pool;
  private final Compressor compressor;
  private final List<Page> pages = new ArrayList<>();

  public TableBuffers(PagePool pool, Compression compression) {
    this.pool = pool;
    compressor = new Compressor(compression);
    try {
      pages.add(pool.take());
      pages.add(pool.take());
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  Page work() {
    return pages.getFirst();
  }

  Page output() {
    return pages.getLast();
  }

  Compressor compressor() {
    return compressor;
  }

  @Override
  public void close() {
    pages.forEach(pool::release);
    pages.clear();
    compressor.close();
  }
}
