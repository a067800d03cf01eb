package dev.varve.planner;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A planner's answer.
 *
 * @param best null if no design fits
 * @param closest if none fits, the design that comes closest to each limit
 * @param presets by name, with the values in the tables
 * @param curve the least writing for each amount of space, within the limits on other costs
 */
public record Advice(
    Planner question,
    int designsTried,
    @Nullable Prediction best,
    Map<Cost, Prediction> closest,
    Map<String, Prediction> presets,
    List<Prediction> curve) {}
