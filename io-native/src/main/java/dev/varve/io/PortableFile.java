package dev.varve.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.NonWritableChannelException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** An open file on a channel that interrupts leave alone. */
final class PortableFile implements OpenFile {
  private final Path path;
  private final AsynchronousFileChannel channel;

  PortableFile(Path path, AsynchronousFileChannel channel) {
    this.path = path;
    this.channel = channel;
  }

  @Override
  public int read(long position, long address, int length) throws IOException {
    Ranges.checkTransfer(position, length);
    ByteBuffer buffer = Memory.asBuffer(address, length);
    return Math.max(0, call(() -> Channels.await(channel.read(buffer, position))));
  }

  @Override
  public int write(long position, long address, int length) throws IOException {
    Ranges.checkTransfer(position, length);
    return write(position, Memory.asBuffer(address, length));
  }

  @Override
  public long size() throws IOException {
    return call(channel::size);
  }

  @Override
  public void allocate(long position, long length) throws IOException {
    if (length > 0 && size() < position + length) {
      write(position + length - 1, ByteBuffer.allocate(1));
    }
  }

  @Override
  public void truncate(long size) throws IOException {
    change(() -> channel.truncate(size));
    allocate(0, size); // A channel's truncate never grows the file.
  }

  @Override
  public void sync() throws IOException {
    change(() -> {
      channel.force(false);
      return channel;
    });
  }

  @Override
  public void advise(Advice advice) {}

  @Override
  public boolean isDirect() {
    return false;
  }

  @Override
  public int alignment() {
    return 1;
  }

  /**
   * Always null. The JDK cannot turn a fault in a mapping into an exception at the point of the
   * read.
   */
  @Override
  public @Nullable Mapping map() {
    return null;
  }

  @Override
  public void close() throws IOException {
    try {
      channel.close();
    } catch (IOException e) {
      throw NioErrors.translate(e, path);
    }
  }

  private int write(long position, ByteBuffer buffer) throws IOException {
    return change(() -> Channels.await(channel.write(buffer, position)));
  }

  private <T> T call(ChannelCall<T> call) throws IOException {
    try {
      return call.run();
    } catch (IOException e) {
      throw NioErrors.translate(e, path);
    }
  }

  private <T> T change(ChannelCall<T> call) throws IOException {
    try {
      return call.run();
    } catch (IOException e) {
      throw NioErrors.translateWrite(e, path);
    } catch (NonWritableChannelException e) {
      throw new FileSystemException(path.toString(), null, "The file is open only for reading");
    }
  }

  private interface ChannelCall<T> {
    T run() throws IOException;
  }
}
