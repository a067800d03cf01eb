package dev.varve.planner;

import java.util.function.ToDoubleFunction;

/** A figure of a prediction that the planner can minimise or limit. */
public enum Cost {
  /** The mean time of a request of the mix. */
  TIME("microseconds per request", prediction -> 1e6 / prediction.ioBoundQps()),
  WRITE("write amplification", Prediction::writeAmp),
  SPACE("peak space amplification", Prediction::peakSpaceAmp),
  CACHE("cache amplification", Prediction::cacheAmp),
  READ("runs over a key", Prediction::runs);

  private final String description;

  @SuppressWarnings("ImmutableEnumChecker") // These functions have no state.
  private final ToDoubleFunction<Prediction> figure;

  Cost(String description, ToDoubleFunction<Prediction> figure) {
    this.description = description;
    this.figure = figure;
  }

  public String description() {
    return description;
  }

  public double of(Prediction prediction) {
    return figure.applyAsDouble(prediction);
  }
}
