package dev.varve.internal.io;

import java.util.List;
import java.util.Set;

/** The one rule for what a folder may hold and still count as empty. */
public final class EmptyFolders {
  /** What file systems, desktops and version control put in a folder unasked. */
  private static final Set<String> NAMES =
      Set.of(
          "lost+found",
          "aquota.user",
          "aquota.group",
          ".snapshot",
          ".snapshots",
          "~snapshot",
          "#snapshot",
          "#recycle",
          "@eaDir",
          ".zfs",
          ".DS_Store",
          ".DocumentRevisions-V100",
          ".Spotlight-V100",
          ".TemporaryItems",
          ".fseventsd",
          ".localized",
          ".directory",
          "$RECYCLE.BIN",
          "System Volume Information",
          "Thumbs.db",
          "desktop.ini",
          ".gitignore",
          ".gitkeep",
          ".keep");

  /** Trash cans, the attributes of macOS, and deleted files that are still open on NFS or FUSE. */
  private static final List<String> PREFIXES = List.of(".Trash", "._", ".nfs", ".fuse_hidden");

  private EmptyFolders() {}

  public static boolean mayHold(String name) {
    return NAMES.contains(name) || PREFIXES.stream().anyMatch(name::startsWith);
  }
}
