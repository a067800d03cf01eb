package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.varve.Change;
import dev.varve.ChangeFeed;
import dev.varve.Commit;
import dev.varve.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "tail",
    description = {
      "Prints the latest commits, a change a line, once they are durable.",
      "The store keeps them beyond a flush only if its application has set a change retention."
    },
    footer = {
      """
      %nEach line has the commit's sequence number, the kind of change and the keyspace. The last \
      commits of a writer that was killed show once it has restarted. Without a change retention, \
      the command fails when a flush overtakes it. Changes to the indexes of typed maps show only \
      with --hex, or when --keyspace names one.

      With --json a line has sequence, kind and keyspace. It has key and value, or from and \
      until, as far as the change has them, and expires_at if it expires. The field last is true \
      on the last line of a commit.\
      """,
      "%nExamples:",
      "  varve tail data",
      "  varve tail data --follow --last 0 --keyspace users",
      "  varve tail data --after 41000 --json"
    })
final class TailCommand implements Callable<Integer> {
  /** A writer syncs its log about once a second. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  /** A reader holds on to the files that the writer has deleted since its last refresh. */
  private static final Duration REFRESH_INTERVAL = Duration.ofSeconds(10);

  private static final long DEFAULT_LAST = 1000;

  @Option(
      names = {"-f", "--follow"},
      description = "Go on printing commits as they come.")
  private boolean follows;

  @Option(
      names = "--after",
      paramLabel = "SEQUENCE",
      description = "Start after this commit, or fail if that is no longer kept.")
  private @Nullable Long after;

  @Option(
      names = "--last",
      paramLabel = "COUNT",
      converter = Units.Count.class,
      description = "Start about this many changes back (default: 1000).")
  private @Nullable Long last;

  @Option(
      names = "--keyspace",
      paramLabel = "NAME",
      description = "Only the changes to this keyspace (default: all).")
  private @Nullable String keyspace;

  @Mixin private Notation notation = new Notation();
  @Mixin private JsonOption json = new JsonOption();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Override
  public Integer call() throws IOException {
    UsageException.require(after == null || last == null, "give --after or --last, not both");
    try (Store store = directory.openReadOnly();
        StandardOutput output = new StandardOutput()) {
      if (keyspace != null && !follows) {
        KeyspaceOption.requireExisting(store, keyspace);
      }
      long start =
          after != null
              ? after
              : Math.max(
                  store.stats().changesKeptAfter(),
                  store.sequence() - requireNonNullElse(last, DEFAULT_LAST));
      FeedForms forms = new FeedForms(store, notation);
      try (ChangeFeed feed = store.changes(start)) {
        if (follows) {
          follow(store, feed, forms, output);
        } else {
          printUpTo(store.sequence(), start, feed, forms, output);
        }
      }
    }
    return ExitCode.OK;
  }

  private void printUpTo(
      long end, long start, ChangeFeed feed, FeedForms forms, StandardOutput output)
      throws IOException {
    for (long position = start; position < end; ) {
      Commit commit = feed.poll(PATIENCE);
      if (commit == null) {
        Messages.warn(
            "the commits after "
                + position
                + " are not durable yet; a writer that was killed makes them so when it restarts");
        return;
      }
      print(commit, forms, output);
      position = commit.sequence();
    }
  }

  private void follow(Store store, ChangeFeed feed, FeedForms forms, StandardOutput output)
      throws IOException {
    for (long refreshedAt = System.nanoTime(); ; ) {
      Commit commit = feed.poll(Duration.ZERO);
      if (commit == null) {
        output.flush();
        commit = feed.poll(REFRESH_INTERVAL);
      }
      if (commit != null) {
        print(commit, forms, output);
      }
      if (System.nanoTime() - refreshedAt >= REFRESH_INTERVAL.toNanos()) {
        store.refresh();
        refreshedAt = System.nanoTime();
      }
    }
  }

  /** One change is held back, to tell whether it is the last. */
  private void print(Commit commit, FeedForms forms, StandardOutput output) throws IOException {
    Change held = null;
    for (Change change : commit.changes()) {
      forms.follow(change);
      if (keyspace != null
          ? keyspace.equals(change.keyspace())
          : notation.isHex() || !FeedForms.isOfAnIndex(change)) {
        if (held != null) {
          print(commit.sequence(), held, false, forms, output);
        }
        held = change;
      }
    }
    if (held != null) {
      print(commit.sequence(), held, true, forms, output);
    }
  }

  private void print(
      long sequence, Change change, boolean isLast, FeedForms forms, StandardOutput output)
      throws IOException {
    String kind = change.kind().name().toLowerCase(Locale.ROOT).replace('_', '-');
    Fields fields =
        new Fields()
            .with("sequence", sequence)
            .with("kind", kind)
            .with("keyspace", change.keyspace());
    StringJoiner line =
        new StringJoiner(" ")
            .add(Long.toString(sequence))
            .add(kind)
            .add(
                change.keyspace().matches("[\\w.:-]+")
                    ? change.keyspace()
                    : new Notation().quote(change.keyspace().getBytes(UTF_8)));
    BiConsumer<String, byte[]> add =
        (name, bytes) -> {
          Form form =
              forms.of(change, name.equals("value") ? RowForm::values : RowForm::keys, bytes);
          if (json.isOn) {
            fields.with(name, form.toJson(bytes));
          } else {
            line.add(
                switch (name) {
                      case "key" -> "";
                      case "value" -> "==> ";
                      default -> name + " ";
                    }
                    + form.quote(bytes));
          }
        };
    switch (change.kind()) {
      case PUT, MERGE -> {
        add.accept("key", change.key());
        add.accept("value", change.value());
      }
      case DELETE -> add.accept("key", change.key());
      case DELETE_RANGE, INGEST -> {
        add.accept("from", change.key());
        change.limit().ifPresent(limit -> add.accept("until", limit));
      }
      default -> {}
    }
    change
        .expiresAt()
        .ifPresent(time -> {
          fields.with("expires_at", time.toString());
          line.add("expires at " + time);
        });
    if (json.isOn) {
      output.json(fields.with("last", isLast));
    } else {
      output.text(line.toString());
    }
  }
}
