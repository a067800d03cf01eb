package dev.varve.testing.fs;

import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;

/** Resolves paths to nodes, and changes names with the errors that a real file system gives. */
final class Tree {
  private final Node root;

  /** The path that stands for the root. */
  private final Path base;

  Tree() {
    this(new DirectoryNode());
  }

  private Tree(Node root) {
    this(root, Path.of("/"));
  }

  private Tree(Node root, Path base) {
    this.root = root;
    this.base = absolute(base);
  }

  /** The view from a directory, in which its path leads to it whatever becomes of either. */
  Tree boundTo(Path directory) throws IOException {
    return new Tree(directory(directory), directory);
  }

  static String nameOf(Path path) {
    return absolute(path).getFileName().toString();
  }

  static Path absolute(Path path) {
    return path.toAbsolutePath().normalize();
  }

  /** Returns null if the path names nothing. */
  Node find(Path path) throws IOException {
    Path absolute = absolute(path);
    Node node = root;
    for (int i = base.getNameCount(); node != null && i < absolute.getNameCount(); i++) {
      if (!(node instanceof DirectoryNode directory)) {
        throw new NotDirectoryException(path.toString());
      }
      node = directory.child(absolute.getName(i).toString());
    }
    return node;
  }

  FileNode file(Path path) throws IOException {
    if (existing(path) instanceof FileNode file) {
      return file;
    }
    throw new FileSystemException(path.toString(), null, "Is a directory");
  }

  DirectoryNode directory(Path path) throws IOException {
    if (existing(path) instanceof DirectoryNode directory) {
      return directory;
    }
    throw new NotDirectoryException(path.toString());
  }

  DirectoryNode parent(Path path) throws IOException {
    return directory(absolute(path).getParent());
  }

  <T extends Node> T create(Path path, T node) throws IOException {
    requireFree(path);
    if (parent(path).isRemoved()) {
      throw new NoSuchFileException(path.toString());
    }
    parent(path).add(nameOf(path), node);
    return node;
  }

  /** The file to link to. Mistakes in the two names are found in the order that Linux has. */
  FileNode linkable(Tree source, Path existing, Path link) throws IOException {
    source.existing(existing);
    requireFree(link);
    return source.file(existing);
  }

  void rename(Path from, Path to) throws IOException {
    Node node = existing(from);
    Node replaced = find(to);
    if (node.equals(replaced)) {
      return; // As in POSIX, two names of one file both stay.
    }
    if (replaced != null) {
      if (replaced.getClass() != node.getClass()) {
        throw new FileSystemException(from.toString(), to.toString(), "Only one is a directory");
      }
      requireRemovable(replaced, to);
    }
    DirectoryNode source = parent(from);
    DirectoryNode target = parent(to);
    if (source.equals(target)) {
      source.rename(nameOf(from), nameOf(to));
    } else if (node instanceof DirectoryNode) {
      // Losing half of two such moves could leave a cycle.
      throw new UnsupportedOperationException("Directories are renamed only within a parent");
    } else {
      source.remove(nameOf(from));
      target.add(nameOf(to), node);
    }
  }

  void delete(Path path) throws IOException {
    Node node = existing(path);
    requireRemovable(node, path);
    parent(path).remove(nameOf(path));
    if (node instanceof DirectoryNode directory) {
      directory.unlink();
    }
  }

  /** Visits the files depth first, in order of name. */
  void forEachFile(BiConsumer<Path, FileNode> visitor) {
    visit(absolute(Path.of("/")), root, visitor);
  }

  Tree copy() {
    return new Tree(root.copy(new IdentityHashMap<>()));
  }

  Tree afterPowerLoss(Survival survival, RandomGenerator random) {
    return new Tree(root.afterPowerLoss(survival, random, new IdentityHashMap<>()));
  }

  Node existing(Path path) throws IOException {
    Node node = find(path);
    if (node == null) {
      throw new NoSuchFileException(path.toString());
    }
    return node;
  }

  private void requireFree(Path path) throws IOException {
    if (find(path) != null) {
      throw new FileAlreadyExistsException(path.toString());
    }
  }

  private static void requireRemovable(Node node, Path path) throws IOException {
    if (node instanceof DirectoryNode directory && !directory.names().isEmpty()) {
      throw new DirectoryNotEmptyException(path.toString());
    }
  }

  private static void visit(Path path, Node node, BiConsumer<Path, FileNode> visitor) {
    switch (node) {
      case FileNode file -> visitor.accept(path, file);
      case DirectoryNode directory ->
          directory
              .names()
              .forEach(name -> visit(path.resolve(name), directory.child(name), visitor));
    }
  }
}
