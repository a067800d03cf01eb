package dev.varve.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** The folder that {@code --out} names. Its files are replaced whole after every step. */
public record ResultFolder(Path path) {
  public static final String RESULTS = "results.json";

  public void write(Results results) throws IOException {
    replace(RESULTS, results.toJson());
    replace("report.tsv", TsvReport.render(results));
    replace("findings.tsv", TsvReport.renderFindings(results));
    replace("report.html", HtmlReport.render(results));
  }

  /** However the run ends, the file is the old one or the new one. */
  private void replace(String name, String content) throws IOException {
    Path draft = Files.writeString(path.resolve("." + name + ".new"), content);
    Files.move(draft, path.resolve(name), StandardCopyOption.ATOMIC_MOVE);
  }
}
