package dev.varve.backup;

import dev.varve.error.CorruptionException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;

/** Finds out which stored files can be relied on. It reads each only once. */
final class SoundCopies {
  private final Repository repository;
  private final LongConsumer progress;
  private final Map<String, Boolean> byName = new HashMap<>();

  SoundCopies(Repository repository, LongConsumer progress) {
    this.repository = repository;
    this.progress = progress;
  }

  boolean contains(Description.Stored file) {
    return byName.computeIfAbsent(file.name(), _ -> isSound(file));
  }

  private boolean isSound(Description.Stored file) {
    try (StoredInput input = new StoredInput(repository, file, progress)) {
      input.readAll();
      return true;
    } catch (CorruptionException | IOException aRestoreWouldFailToo) {
      return false;
    }
  }
}
