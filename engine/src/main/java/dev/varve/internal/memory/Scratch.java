package dev.varve.internal.memory;

/** The buffer of one read from a file: a page, or a piece of one. */
public final class Scratch extends Page {
  /**
   * The holder clears this and then calls {@link PagePool#releaseScratch}. If that call fails on a
   * full stack, the buffer is free all the same.
   */
  public volatile boolean isInUse;

  public final Pin pin = new Pin();

  final Page whole;

  Scratch(Page whole, int offset, int bytes) {
    super(whole, offset, bytes);
    this.whole = whole;
  }
}
