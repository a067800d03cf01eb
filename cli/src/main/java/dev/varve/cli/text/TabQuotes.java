package dev.varve.cli.text;

/**
 * Judges the quotes in tab-separated fields that were read as data. Spreadsheets enclose fields in
 * quotes there too, and only one quote that breaks their rules shows that none wrote the text.
 */
final class TabQuotes {
  private boolean isOpen;
  private boolean breaksRules;
  private long firstEnclosedLine;

  void see(String field, long line) {
    int quote = field.indexOf('"');
    if (quote < 0) {
      return;
    }
    if (!isOpen) {
      isOpen = quote == 0;
      breaksRules |= !isOpen;
      quote = isOpen ? field.indexOf('"', 1) : -1;
    }
    while (quote >= 0 && field.startsWith("\"\"", quote)) {
      quote = field.indexOf('"', quote + 2);
    }
    if (quote >= 0) {
      isOpen = false;
      breaksRules |= quote < field.length() - 1;
    }
    if (firstEnclosedLine == 0 && field.endsWith("\"") && !isOpen && isWhole(field)) {
      firstEnclosedLine = line;
    }
  }

  /** Whether there are quotes, and all so far are as a spreadsheet writes them. */
  boolean mayEnclose() {
    return !breaksRules && (isOpen || firstEnclosedLine > 0);
  }

  /** As {@link #mayEnclose}, for text that has ended, and so can close no quote. */
  boolean allEnclose() {
    return mayEnclose() && !isOpen;
  }

  /** Where the first field in quotes ends, or 0 if there is none. */
  long firstEnclosedLine() {
    return firstEnclosedLine;
  }

  /** A field that closes a quote without opening one is the rest of a cell with a line break. */
  private boolean isWhole(String field) {
    return !breaksRules || field.startsWith("\"");
  }
}
