package dev.varve.internal.tree;

/** A keyspace and its tables. Its id is never reused. */
public record KeyspaceInfo(int id, String name, Tree tree) {}
