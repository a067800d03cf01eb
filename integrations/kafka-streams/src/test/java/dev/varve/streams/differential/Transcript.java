package dev.varve.streams.differential;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** All that could be seen of one run, in order. */
final class Transcript {
  enum Channel {
    FAILURE,
    /** Records for the output topic and for repartition topics. */
    OUTPUT,
    CHANGELOG,
    QUERY
  }

  record Line(int step, Channel channel, String text) {}

  /** Either line is null if its run had no more. */
  record Difference(Channel channel, int step, Line expected, Line found) {}

  private final List<Line> lines = new ArrayList<>();

  void add(int step, Channel channel, String text) {
    lines.add(new Line(step, channel, text));
  }

  List<Line> lines(Channel channel) {
    return lines.stream().filter(it -> it.channel() == channel).toList();
  }

  /** The first difference on each channel, earliest first. What a failure cut off is not one. */
  List<Difference> differencesOf(Transcript found) {
    int end =
        found.lines(Channel.FAILURE).stream().mapToInt(Line::step).min().orElse(Integer.MAX_VALUE);
    return Stream.of(Channel.values())
        .flatMap(channel -> first(channel, lines(channel), found.lines(channel)).stream())
        .filter(it -> it.channel() == Channel.FAILURE || it.step() < end)
        .sorted(Comparator.comparingInt(Difference::step))
        .toList();
  }

  private static Optional<Difference> first(
      Channel channel, List<Line> expected, List<Line> found) {
    for (int i = 0; i < Math.max(expected.size(), found.size()); i++) {
      Line one = i < expected.size() ? expected.get(i) : null;
      Line other = i < found.size() ? found.get(i) : null;
      if (one == null || !(one.equals(other) || RocksDbFaults.couldNotAnswer(one))) {
        return Optional.of(
            new Difference(channel, Math.min(stepOf(one), stepOf(other)), one, other));
      }
    }
    return Optional.empty();
  }

  private static int stepOf(Line line) {
    return line == null ? Integer.MAX_VALUE : line.step();
  }
}
