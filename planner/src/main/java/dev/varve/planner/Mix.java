package dev.varve.planner;

/** The share of each kind of request. Any weights will do: they are scaled to add up to 1. */
public record Mix(double gets, double seeks, double puts) {
  public Mix {
    double total = gets + seeks + puts;
    if (!(gets >= 0 && seeks >= 0 && puts >= 0 && total > 0 && Double.isFinite(total))) {
      throw new IllegalArgumentException(
          "The weights of gets, seeks and puts must not be negative, or all 0");
    }
    gets /= total;
    seeks /= total;
    puts /= total;
  }
}
