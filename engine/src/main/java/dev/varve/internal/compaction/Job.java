package dev.varve.internal.compaction;

import dev.varve.internal.tree.Edit;
import java.io.IOException;
import java.util.Optional;

/** Work that advances in bounded steps. Closing it deletes whatever it has not handed over. */
public interface Job extends AutoCloseable {
  /** Does a step. The last one returns the edit, whose new files then belong to the caller. */
  Optional<Edit> step() throws IOException;

  @Override
  void close();

  /** Does all steps and closes the job. */
  static Edit complete(Job job) throws IOException {
    try (job) {
      Optional<Edit> edit = job.step();
      while (edit.isEmpty()) {
        edit = job.step();
      }
      return edit.get();
    }
  }
}
