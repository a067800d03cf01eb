package dev.varve.backup;

import dev.varve.internal.io.Checksums;
import dev.varve.internal.io.Encoder;
import dev.varve.internal.io.StoreDirectory.Numbered;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.store.StoreImage;
import dev.varve.internal.version.EditCodec;
import dev.varve.io.Memory;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes one backup, beside any number of other takes and prunes, with no lock.
 *
 * <p>It writes its description first, which keeps a prune from deleting the files that it names.
 * Only then does it check that the backups whose files it shares still exist. A prune deletes
 * descriptions first and reads the rest afterwards, so one of the two sees the other.
 *
 * <p>A table or blob file with the number, salt and size of one in an earlier backup is not read
 * again.
 */
final class Take {
  private final Repository repository;
  private final StoreImage image;
  private final PagePool pool;
  private final LongConsumer progress;
  private final SoundCopies sound;
  private final Map<StoreImage.Piece, String> digests = new HashMap<>();

  Take(Repository repository, StoreImage image, PagePool pool, LongConsumer progress) {
    this.repository = repository;
    this.image = image;
    this.pool = pool;
    this.progress = progress;
    sound = new SoundCopies(repository, progress);
  }

  Backup run(Instant takenAt, String source) throws IOException {
    repository.create();
    Encoder edit = EditCodec.encode(image.version().toEdit());
    byte[] manifest = Arrays.copyOf(edit.array(), edit.length());
    while (true) {
      // The id is claimed before any slow work, or an older point in time could become the latest.
      long id =
          1 + repository.list().described().stream().mapToLong(BackupName::id).max().orElse(0);
      BackupName claim = new BackupName(id, Checksums.newSalt());
      try {
        repository.write(repository.descriptionOf(claim), _ -> {});
        while (!repository.list().hasRival(id, List.of(claim))) {
          Backup backup = attempt(claim, takenAt, source, manifest);
          if (backup != null) {
            return backup;
          }
        }
      } finally {
        remove(claim, List.of());
      }
    }
  }

  /** Returns null if it must be tried again. Unless it succeeds, it removes what it wrote. */
  private @Nullable Backup attempt(
      BackupName claim, Instant takenAt, String source, byte[] manifest) throws IOException {
    image.sync();
    BackupName name = new BackupName(claim.id(), Checksums.newSalt());
    Set<BackupName> lenders = new HashSet<>();
    Description description =
        new Description(takenAt, image.sequence(), source, manifest, plan(name.token(), lenders));
    boolean isDone = false;
    try {
      isDone = tryWrite(name, claim, description, lenders);
      return isDone ? new Backup(repository, name, description) : null;
    } finally {
      if (!isDone) {
        remove(name, description.files());
      }
    }
  }

  /** Finds a sound copy of each piece in the repository, or says that this backup will add it. */
  private List<Description.Stored> plan(long token, Set<BackupName> lenders) throws IOException {
    record Loan(BackupName lender, Description.Stored file) {}
    Set<StoreImage.Piece> wanted = new HashSet<>(image.pieces());
    Map<StoreImage.Piece, Loan> loans = new HashMap<>();
    for (BackupName lender : repository.list().backups().reversed()) {
      for (Description.Stored file :
          wanted.isEmpty() ? List.<Description.Stored>of() : repository.filesOf(lender)) {
        // Two histories of a store can have other records in logs of one name.
        boolean isSame =
            wanted.contains(file.piece())
                && (file.piece().type() != Numbered.LOG
                    || file.digest().equals(digestOf(file.piece())));
        if (isSame && sound.contains(file)) {
          wanted.remove(file.piece());
          loans.put(file.piece(), new Loan(lender, file));
        }
      }
    }
    List<Description.Stored> files = new ArrayList<>();
    for (StoreImage.Piece piece : image.pieces()) {
      Loan loan = loans.get(piece);
      if (loan != null) {
        lenders.add(loan.lender());
      }
      files.add(loan != null ? loan.file() : new Description.Stored(piece, digestOf(piece), token));
    }
    return files;
  }

  /** Returns false if another take has the same id, or a prune has come between. */
  private boolean tryWrite(
      BackupName name, BackupName claim, Description description, Set<BackupName> lenders)
      throws IOException {
    repository.write(repository.descriptionOf(name), out -> out.write(description.encode()));
    Repository.Listing listing = repository.list();
    if (!new HashSet<>(listing.backups()).containsAll(lenders)
        || listing.hasRival(name.id(), List.of(name, claim))) {
      return false;
    }
    Set<String> written = new HashSet<>();
    for (Description.Stored file : description.files()) {
      // One table may have been ingested twice.
      if (file.token() == name.token() && written.add(file.name())) {
        repository.write(
            repository.file(file.name()),
            out -> {
              if (!copy(file.piece(), out).equals(file.digest())) {
                throw new IOException("A file of the store changed while it was copied");
              }
            });
      }
    }
    repository.syncNames();
    repository.write(repository.doneMarkOf(name), _ -> {});
    repository.syncNames();
    if (!Files.exists(repository.descriptionOf(name))) {
      throw new IOException("It was pruned before it had finished");
    }
    return true;
  }

  /** Damage is refused here, or a prune would in time leave only backups that have it. */
  private String digestOf(StoreImage.Piece piece) throws IOException {
    String digest = digests.get(piece);
    if (digest == null) {
      image.check(piece);
      digest = copy(piece, OutputStream.nullOutputStream());
      digests.put(piece, digest);
    }
    return digest;
  }

  /** Returns the digest of what was copied. */
  private String copy(StoreImage.Piece piece, OutputStream out) throws IOException {
    MessageDigest digest = StoredInput.newDigest();
    byte[] buffer = new byte[(int) Math.min(Page.BYTES, piece.bytes())];
    Page page = pool.take();
    try {
      image.read(
          piece,
          bytes -> {
            for (long position = 0; position < piece.bytes(); position += Page.BYTES) {
              int length = bytes.read(position, page);
              Memory.copy(page.address(), buffer, 0, length);
              digest.update(buffer, 0, length);
              out.write(buffer, 0, length);
              progress.accept(length);
            }
          });
    } finally {
      pool.release(page);
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  /**
   * Once it has been marked as done, another take may share its files, so those are left to a
   * prune.
   */
  private void remove(BackupName name, List<Description.Stored> files) {
    try {
      boolean wasDone = Files.exists(repository.doneMarkOf(name));
      Files.deleteIfExists(repository.descriptionOf(name));
      Files.deleteIfExists(repository.doneMarkOf(name));
      for (Description.Stored file : files) {
        if (file.token() == name.token() && !wasDone) {
          Files.deleteIfExists(repository.file(file.name()));
        }
      }
    } catch (IOException leftToAPrune) {
      // The cause of the failure is what the caller needs.
    }
  }
}
