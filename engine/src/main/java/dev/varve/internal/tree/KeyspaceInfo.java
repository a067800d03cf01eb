package dev.varve.internal.tree;

/**
 * A keyspace and its tables. Its id is never reused.
 *
 * @param merger the name of its merger; empty if it has never had one
 */
public record KeyspaceInfo(int id, String name, String merger, Tree tree) {}
