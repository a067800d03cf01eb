package dev.varve.cli;

import java.util.Locale;

/** Lines on standard error, which may quote a user's data. */
final class Messages {
  private Messages() {}

  static void say(String message) {
    System.err.println(Terminal.escapeControls(message));
  }

  static void fail(String cause) {
    say("varve: " + cause);
  }

  static void warn(String doubt) {
    say("varve: warning: " + doubt);
  }

  /** Such as {@code 1 row} or {@code 2,000 rows}. */
  static String count(long count, String thing) {
    return String.format(Locale.ROOT, "%,d %s%s", count, thing, count == 1 ? "" : "s");
  }
}
