package dev.varve.io;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PortableFileSystemTest extends FileSystemContract {
  PortableFileSystemTest() {
    super(Platform.portableFileSystem());
  }

  @Test
  void takesOverWhenNativeAccessIsDenied() throws Exception {
    var command =
        ChildJvm.command(
            ChildJvm.RoundTrip.class, directory.resolve("file"), ChildJvm.NO_NATIVE_ACCESS);
    assertThat(ChildJvm.run(command)).isEqualTo("portable 42");
  }

  @Test
  void leavesALockOfOtherCodeInThisJvmIntact() throws Exception {
    Path path = directory.resolve("lock");
    try (FileChannel foreign = FileChannel.open(path, CREATE, WRITE)) {
      assertThat(foreign.tryLock()).isNotNull();
      assertThat(fs.tryLock(path, true)).isNull();
      assertThat(fs.tryLock(path, false)).isNull();
      assertThat(ChildJvm.tryLock(path)).isEqualTo("refused");
    }
    try (Closeable lock = fs.tryLock(path, false)) {
      assertThat(lock).isNotNull();
    }
  }

  @Test
  void recognisesAFullDiskInAnyLanguage() throws Exception {
    String fill =
        "mount -t tmpfs -o size=4k tmpfs \"$0\" && echo > \"$0/filler\" && "
            + "LC_ALL=C.UTF-8 LANGUAGE=de exec \"$@\"";
    List<String> onFullDisk =
        List.of("unshare", "-r", "-m", "sh", "-c", fill, directory.toString());
    assumeTrue(succeeds(onFullDisk), "This machine does not let the tests mount a tmpfs");
    List<String> command = new ArrayList<>(onFullDisk);
    command.addAll(
        ChildJvm.command(
            ChildJvm.RoundTrip.class, directory.resolve("file"), ChildJvm.NO_NATIVE_ACCESS));

    assertThat(ChildJvm.run(command)).startsWith(NoSpaceException.class.getName());
  }

  @Test
  void recognisesAFullDiskByTheReasonAndNotTheFileName() {
    assertThat(NioErrors.translate(new IOException("Disk quota exceeded"), directory))
        .isInstanceOf(NoSpaceException.class);
    IOException other = new FileSystemException("no space left", null, "Input/output error");
    assertThat(NioErrors.translate(other, directory)).isSameAs(other);
  }

  private static boolean succeeds(List<String> command) throws InterruptedException {
    try {
      return new ProcessBuilder(command).start().waitFor() == 0;
    } catch (IOException notInstalled) {
      return false;
    }
  }
}
