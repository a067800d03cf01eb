package dev.varve.error;

/**
 * The commits that a change feed was asked for are no longer kept. Start again from a backup or a
 * snapshot, and its sequence number.
 *
 * <p>As thread-safe as any {@code Throwable}. No member throws.
 */
public final class ChangesLostException extends StoreException {
  private static final long serialVersionUID = 1;

  /** Reports why the commits after a sequence number cannot be given. */
  public ChangesLostException(long afterSequence, String reason) {
    super("The commits after " + afterSequence + " are lost: " + reason);
  }
}
