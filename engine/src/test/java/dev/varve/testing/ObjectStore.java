package dev.varve.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/**
 * A file system in memory with no links, locks, renames or channels. A file shows as it is written,
 * which asks more of its user than an object store does.
 */
public final class ObjectStore extends FileSystem {
  /** Runs before each operation, with no lock held. */
  @FunctionalInterface
  public interface Hook {
    void before(String operation, String name) throws IOException;
  }

  /** By absolute name. An array is never changed. */
  public final NavigableMap<String, byte[]> files = new ConcurrentSkipListMap<>();

  public volatile Hook hook = (_, _) -> {};

  /** The age of every file. */
  public volatile Duration age = Duration.ZERO;

  private final FileSystemProvider provider = new Provider();

  /** What a kill would leave now. */
  public ObjectStore copy() {
    ObjectStore copy = new ObjectStore();
    copy.files.putAll(files);
    return copy;
  }

  public Path root() {
    return wrap(Path.of("/bucket"));
  }

  public long bytes() {
    return files.values().stream().mapToLong(file -> file.length).sum();
  }

  @Override
  public FileSystemProvider provider() {
    return provider;
  }

  @Override
  public void close() {}

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public boolean isReadOnly() {
    return false;
  }

  @Override
  public String getSeparator() {
    return "/";
  }

  @Override
  public Path getPath(String first, String... more) {
    return wrap(Path.of(first, more));
  }

  @Override
  public Iterable<Path> getRootDirectories() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Iterable<FileStore> getFileStores() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Set<String> supportedFileAttributeViews() {
    throw new UnsupportedOperationException();
  }

  @Override
  public PathMatcher getPathMatcher(String pattern) {
    throw new UnsupportedOperationException();
  }

  @Override
  public UserPrincipalLookupService getUserPrincipalLookupService() {
    throw new UnsupportedOperationException();
  }

  @Override
  public WatchService newWatchService() {
    throw new UnsupportedOperationException();
  }

  /** A path of the default file system does the arithmetic of names. */
  private Path wrap(Path plain) {
    InvocationHandler handler =
        (_, method, arguments) -> {
          if (method.getName().equals("getFileSystem")) {
            return this;
          }
          Object[] own =
              arguments == null
                  ? new Object[0]
                  : Stream.of(arguments)
                      .map(it -> it instanceof Path path ? Path.of(path.toString()) : it)
                      .toArray();
          Object result = method.invoke(plain, own);
          return result instanceof Path path ? wrap(path) : result;
        };
    return (Path)
        Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Path.class}, handler);
  }

  private byte[] existing(String operation, Path path) throws IOException {
    hook.before(operation, path.toString());
    byte[] content = files.get(path.toString());
    if (content == null) {
      throw new NoSuchFileException(path.toString());
    }
    return content;
  }

  private final class Provider extends FileSystemProvider {
    @Override
    public String getScheme() {
      return "bucket";
    }

    @Override
    public InputStream newInputStream(Path path, OpenOption... options) throws IOException {
      return new ByteArrayInputStream(existing("read", path));
    }

    @Override
    public OutputStream newOutputStream(Path path, OpenOption... options) throws IOException {
      String name = path.toString();
      hook.before("create", name);
      assertThat(files.put(name, new byte[0])).as("%s is written twice", name).isNull();
      return new OutputStream() {
        @Override
        public void write(int value) throws IOException {
          write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
          append(bytes, from, length / 2);
          append(bytes, from + length / 2, length - length / 2);
        }

        private void append(byte[] bytes, int from, int length) throws IOException {
          hook.before("write", name);
          files.computeIfPresent(
              name,
              (_, old) ->
                  ByteBuffer.allocate(old.length + length)
                      .put(old)
                      .put(bytes, from, length)
                      .array());
        }
      };
    }

    @Override
    public DirectoryStream<Path> newDirectoryStream(
        Path folder, DirectoryStream.Filter<? super Path> filter) throws IOException {
      hook.before("list", folder.toString());
      List<Path> entries =
          files.subMap(folder + "/", folder + "0").keySet().stream()
              .map(it -> getPathOf(it))
              .toList();
      return new DirectoryStream<>() {
        @Override
        public Iterator<Path> iterator() {
          return entries.iterator();
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public void createDirectory(Path folder, FileAttribute<?>... attributes) {}

    @Override
    public void delete(Path path) throws IOException {
      var _ = existing("delete", path);
      files.remove(path.toString());
    }

    @Override
    public void checkAccess(Path path, AccessMode... modes) throws IOException {
      var _ = existing("stat", path);
    }

    @Override
    public <A extends BasicFileAttributes> A readAttributes(
        Path path, Class<A> type, LinkOption... options) throws IOException {
      long size = existing("stat", path).length;
      InvocationHandler handler =
          (_, method, _) ->
              switch (method.getName()) {
                case "size" -> size;
                case "lastModifiedTime" -> FileTime.from(Instant.now().minus(age));
                default -> method.getName().equals("isRegularFile");
              };
      return type.cast(
          Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {type}, handler));
    }

    private Path getPathOf(String name) {
      return wrap(Path.of(name));
    }

    @Override
    public FileSystem newFileSystem(URI uri, Map<String, ?> settings) {
      throw new UnsupportedOperationException();
    }

    @Override
    public FileSystem getFileSystem(URI uri) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Path getPath(URI uri) {
      throw new UnsupportedOperationException();
    }

    @Override
    public SeekableByteChannel newByteChannel(
        Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void copy(Path from, Path to, CopyOption... options) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void move(Path from, Path to, CopyOption... options) {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean isSameFile(Path path, Path other) {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean isHidden(Path path) {
      throw new UnsupportedOperationException();
    }

    @Override
    public FileStore getFileStore(Path path) {
      throw new UnsupportedOperationException();
    }

    @Override
    public <V extends FileAttributeView> V getFileAttributeView(
        Path path, Class<V> type, LinkOption... options) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Map<String, Object> readAttributes(Path path, String names, LinkOption... options) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void setAttribute(Path path, String name, Object value, LinkOption... options) {
      throw new UnsupportedOperationException();
    }
  }
}
