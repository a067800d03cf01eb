package dev.varve.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The files of one store, on the heap. Nobody else can reach it, so every lock is granted. */
final class MemoryDirectory implements Directory {
  private final Path path;
  private final NavigableMap<String, MemoryFile> files = new TreeMap<>();
  private long changes;

  MemoryDirectory(Path path) {
    this.path = path;
  }

  @Override
  public synchronized OpenFile open(String name, FileSystem.Mode mode) throws IOException {
    if (mode == FileSystem.Mode.CREATE) {
      add(name, new MemoryFile());
    }
    return existing(name);
  }

  @Override
  public synchronized FileSystem.Kind kind(String name) {
    return files.containsKey(name) ? FileSystem.Kind.FILE : FileSystem.Kind.MISSING;
  }

  @Override
  public synchronized @Nullable Object identity(String name) {
    MemoryFile content = files.get(name);
    return content == null ? null : content.identity;
  }

  @Override
  public synchronized long linkCount(String name) throws IOException {
    return Collections.frequency(files.values(), existing(name));
  }

  @Override
  public synchronized ChangeStamp changeStamp() {
    return new ChangeStamp(changes, /* isRecent= */ false);
  }

  @Override
  public synchronized List<String> list() {
    return List.copyOf(files.keySet());
  }

  @Override
  public void sync() {}

  @Override
  public synchronized void rename(String from, String to) throws IOException {
    MemoryFile file = existing(from);
    if (!file.equals(files.put(to, file))) {
      delete(from);
    }
  }

  @Override
  public synchronized void link(Directory source, String existing, String link) throws IOException {
    if (!equals(source)) {
      throw NioErrors.crossDevice(link);
    }
    add(link, existing(existing));
  }

  @Override
  public synchronized void delete(String name) throws IOException {
    files.remove(name, existing(name));
    changes++;
  }

  @Override
  public void deleteItself() {
    close();
  }

  @Override
  public synchronized Closeable tryLock(String name, boolean shared) throws IOException {
    if (!files.containsKey(name)) {
      add(name, new MemoryFile());
    }
    return () -> {};
  }

  @Override
  public boolean tryLockItself(boolean shared) {
    return true;
  }

  /** Frees the files, although a closed store may still be reachable. */
  @Override
  public synchronized void close() {

    files.clear();
  }

  private void add(String name, MemoryFile content) throws IOException {
    if (files.putIfAbsent(name, content) != null) {
      throw new FileAlreadyExistsException(path.resolve(name).toString());
    }
    changes++;
  }

  private MemoryFile existing(String name) throws IOException {
    MemoryFile content = files.get(name);
    if (content == null) {
      throw new NoSuchFileException(path.resolve(name).toString());
    }
    return content;
  }
}
