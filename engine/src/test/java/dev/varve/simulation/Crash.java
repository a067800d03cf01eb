package dev.varve.simulation;

import dev.varve.testing.fs.SimulatedFileSystem;
import dev.varve.testing.fs.Survival;
import java.util.function.UnaryOperator;

/** The ways in which a process ends with no close. */
enum Crash {
  KILL(SimulatedFileSystem::copy),
  POWER_LOSS_KEEPING_NOTHING(files -> files.afterPowerLoss(Survival.NONE)),
  POWER_LOSS_KEEPING_SOME(files -> files.afterPowerLoss(Survival.RANDOM));

  @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
  private final UnaryOperator<SimulatedFileSystem> image;

  Crash(UnaryOperator<SimulatedFileSystem> image) {
    this.image = image;
  }

  /** What the next process would find. */
  SimulatedFileSystem imageOf(SimulatedFileSystem files) {
    return image.apply(files);
  }
}
