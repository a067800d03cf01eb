package dev.varve.cli.text;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Text that is read row by row. */
public interface RowSource {
  /**
   * Returns the next row, or null at the end.
   *
   * @throws BadTextException if the row is malformed
   */
  @Nullable Row next() throws IOException;
}
