package dev.varve.bench.jmh.block;

import dev.varve.bench.jmh.KeyShape;
import java.nio.ByteBuffer;
import java.util.Locale;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/** Prints a Markdown table of the bytes per row in each layout, raw and with each block in LZ4. */
public final class BlockSizes {
  private static final int MEBIBYTES = 128;

  private BlockSizes() {}

  public static void main(String[] args) {
    StringBuilder table = new StringBuilder("| Keys | Value |");
    for (Layout layout : Layout.values()) {
      table.append(' ').append(layout).append(" raw / LZ4 |");
    }
    table.append("\n|---|").append("--:|".repeat(1 + Layout.values().length));
    for (KeyShape keys : KeyShape.values()) {
      for (int valueBytes : new int[] {16, 400}) {
        table.append("\n| ").append(keys).append(" | ").append(valueBytes).append(" |");
        for (Layout layout : Layout.values()) {
          table.append(cell(layout, Rows.filling(MEBIBYTES, keys, valueBytes)));
        }
      }
    }
    System.out.println(table);
  }

  private static String cell(Layout layout, Rows rows) {
    LZ4Compressor lz4 = LZ4Factory.nativeInstance().fastCompressor();
    ByteBuffer output = ByteBuffer.allocateDirect(4 * BlockWriter.BLOCK_BYTES);
    double raw = 0;
    double compressed = 0;
    try (BlockSet set = new BlockSet(layout, rows)) {
      for (BlockSet.Stored block : set.blocks()) {
        raw += block.length();
        compressed +=
            lz4.compress(
                block.page().buffer(),
                block.offset(),
                block.length(),
                output,
                0,
                output.capacity());
      }
    }
    return String.format(
        Locale.ROOT, " %.1f / %.1f |", raw / rows.count(), compressed / rows.count());
  }
}
