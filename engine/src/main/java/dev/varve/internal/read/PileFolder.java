package dev.varve.internal.read;

import dev.varve.internal.scheduler.Headroom;
import dev.varve.internal.scheduler.Worker;
import dev.varve.internal.state.PiledKeys;

/**
 * Reads the keys whose operands have piled up, one in each step, so that their folds are cached.
 */
public final class PileFolder implements Worker {
  private final ReadContext context;
  private final PiledKeys piled;

  public PileFolder(ReadContext context, PiledKeys piled) {
    this.context = context;
    this.piled = piled;
  }

  @Override
  public Progress step() {
    PiledKeys.Piled next = piled.poll();
    if (next == null) {
      return Progress.IDLE;
    }
    try {
      Headroom.requireInBackground();
      Lookup lookup = new Lookup(context, context.folds().maxValueBytes());
      lookup.key.set(next.key());
      var _ =
          context
              .views()
              .read(_ -> lookup.find(lookup.begin(next.keyspace(), null), next.keyspace(), null));
    } catch (RuntimeException leftToTheReadsOfTheKey) {
      context.folds().forget(next.keyspace().history(), next.key());
    }
    return Progress.FINISHED;
  }
}
