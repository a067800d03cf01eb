package dev.varve.cli.text;

/** What looks empty in a table. */
final class Cells {
  private Cells() {}

  /**
   * No-break and zero-width spaces count too: they come with text that is copied from a web page.
   * So does the Ctrl-Z with which Windows ends files that it has joined.
   */
  static boolean isSpace(char character) {
    return Character.isWhitespace(character)
        || Character.isSpaceChar(character)
        || character == '\u200B'
        || character == '\u001A';
  }

  static boolean isBlank(String cell) {
    for (int i = 0; i < cell.length(); i++) {
      if (!isSpace(cell.charAt(i))) {
        return false;
      }
    }
    return true;
  }

  /** How many columns a row has without the blank ones at its end. */
  static int width(String[] row) {
    int width = row.length;
    while (width > 0 && isBlank(row[width - 1])) {
      width--;
    }
    return width;
  }
}
