package dev.varve.damage;

import static dev.varve.damage.Examination.Verdict.HARMLESS;
import static dev.varve.damage.Examination.Verdict.REPORTED_BY_OPEN;
import static dev.varve.damage.Examination.Verdict.REPORTED_BY_READS;
import static dev.varve.damage.Examination.Verdict.TORN_TAIL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.damage.Pieces.Piece;
import dev.varve.damage.Specimen.Ending;
import dev.varve.options.ReadMode;
import dev.varve.testing.Crowd;
import dev.varve.testing.Seeds;
import dev.varve.testing.TinyStores;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Damages a small store in every place. {@link Examination} says what may come of it. */
@TinyStores
class DamageTest {
  @AutoClose private final Workbench workbench = new Workbench();

  private final Set<Examination.Verdict> verdicts = EnumSet.noneOf(Examination.Verdict.class);
  private Specimen specimen;
  private RandomGenerator random;

  @ParameterizedTest
  @EnumSource
  void aBitFlippedInEachByte(Ending ending) {
    forEachFile(
        ending,
        (file, content) -> {
          if (ending == Ending.CRASHED && Pieces.hasFrames(file) && !Seeds.isLongForm()) {
            return; // The closed store has the same tables and blob files.
          }
          // Beyond the records of a crashed log lie thousands of zeros, which a few stand for.
          int thoroughBytes = Specimen.contentLength(content) + 32;
          for (int at = 0; at < content.length; at += at < thoroughBytes ? 1 : 199) {
            examine(Damage.flip(file, at, random.nextInt(Byte.SIZE)));
          }
        });
    assertThat(verdicts)
        .contains(
            HARMLESS, REPORTED_BY_OPEN, ending == Ending.CRASHED ? TORN_TAIL : REPORTED_BY_READS);
  }

  @ParameterizedTest
  @EnumSource
  void blocksAndRecordsCutZeroedRemovedAndSwapped(Ending ending) {
    forEachFile(
        ending,
        (file, content) -> {
          List<Piece> pieces = new Pieces(file, content).all();
          for (Piece piece : pieces) {
            int inside = random.nextInt(piece.offset() + 1, piece.end());
            examine(Damage.truncate(file, piece.offset()));
            examine(Damage.truncate(file, inside));
            examine(Damage.zero(file, piece.offset(), piece.end()));
            examine(Damage.zero(file, inside, Math.min(content.length, inside + 512)));
            examine(Damage.zero(file, 0, inside));
            examine(Damage.excise(file, piece.offset(), piece.end()));
            for (Piece other : pieces.subList(0, pieces.indexOf(piece))) {
              int length = Math.min(piece.length(), other.length());
              examine(Damage.swap(file, piece.offset(), file, other.offset(), length));
            }
          }
        });
    assertThat(verdicts).contains(REPORTED_BY_READS, REPORTED_BY_OPEN);
  }

  @ParameterizedTest
  @EnumSource
  void filesDeletedEmptiedSwappedAndTakenFromAnotherStore(Ending ending) {
    Specimen twin = new Specimen(workbench, ending);
    forEachFile(
        ending,
        (file, content) -> {
          assertThat(examine(Damage.delete(file))).isEqualTo(REPORTED_BY_OPEN);
          Path counterpart = twin.files("").get(specimen.files("").indexOf(file));
          assertThat(examine(Damage.replace(file, twin.read(counterpart))))
              .isIn(REPORTED_BY_OPEN, REPORTED_BY_READS);
          examine(Damage.truncate(file, 0));
          examine(Damage.zero(file, 0, content.length));
          storeFiles().stream()
              .filter(other -> other.compareTo(file) < 0)
              .forEach(other -> examine(Damage.swap(file, other)));
        });
  }

  private interface FileTrial {
    void run(Path file, byte[] content);
  }

  private void forEachFile(Ending ending, FileTrial trial) {
    Crowd.forEachSeed(
        1,
        0.005,
        seed -> {
          random = new SplittableRandom(seed);
          specimen = new Specimen(workbench, ending);
          storeFiles().forEach(file -> trial.run(file, specimen.read(file)));
        });
  }

  private List<Path> storeFiles() {
    // The lock file and the reserve hold nothing.
    return specimen.files("").stream()
        .filter(file -> !file.getFileName().toString().matches("varve.(lock|reserve.*)"))
        .toList();
  }

  private Examination.Verdict examine(Damage damage) {
    ReadMode mode = List.of(ReadMode.values()).get(random.nextInt(ReadMode.values().length));
    Examination.Verdict verdict = Examination.of(specimen, damage, workbench, mode);
    verdicts.add(verdict);
    return verdict;
  }
}
