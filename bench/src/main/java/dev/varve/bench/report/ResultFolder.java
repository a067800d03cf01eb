package dev.varve.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The folder that {@code --out} names. Its files are replaced whole after every step. */
public record ResultFolder(Path path) {
  public static final String RESULTS = "results.json";

  private static final String REPORT = "report.tsv";
  private static final String FINDINGS = "findings.tsv";
  private static final String PAGE = "report.html";

  /** Moves the files of an earlier run, if there are any, to a new subfolder, and returns that. */
  public Optional<Path> setEarlierRunAside() throws IOException {
    List<Path> files =
        Stream.of(REPORT, FINDINGS, PAGE, RESULTS)
            .map(path::resolve)
            .filter(Files::exists)
            .toList();
    if (files.isEmpty()) {
      return Optional.empty();
    }
    int number = 1;
    while (Files.exists(path.resolve("earlier-" + number))) {
      number++;
    }
    Path aside = Files.createDirectory(path.resolve("earlier-" + number));
    for (Path file : files) {
      Files.move(file, aside.resolve(file.getFileName()));
    }
    return Optional.of(aside);
  }

  public void write(Results results) throws IOException {
    replace(RESULTS, results.toJson());
    replace(REPORT, TsvReport.render(results));
    replace(FINDINGS, TsvReport.renderFindings(results));
    replace(PAGE, HtmlReport.render(results));
  }

  /** However the run ends, the file is the old one or the new one. */
  private void replace(String name, String content) throws IOException {
    Path draft = Files.writeString(path.resolve("." + name + ".new"), content);
    Files.move(draft, path.resolve(name), StandardCopyOption.ATOMIC_MOVE);
  }
}
