/** Incremental backups of stores, in a repository on any file system. */
@NullMarked
package dev.varve.backup;

import org.jspecify.annotations.NullMarked;
