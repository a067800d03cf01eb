package dev.varve.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.varve.bench.text.Json;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/**
 * {@code report.html}: the results as JSON, and the scripts that draw them, in one file that works
 * offline. Apache ECharts is copied in from its WebJar, with its notice and licences.
 *
 * <p>Labels and file names come from the user, so nothing from the results becomes markup. The
 * scripts insert it only as text, and the page's content security policy lets it load nothing.
 */
final class HtmlReport {
  private static final String OURS = "/dev/varve/bench/report/";
  private static final String ECHARTS = "/META-INF/resources/webjars/echarts/5.3.1/";
  private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

  /** Escapes the angle brackets with which a string could end its script element. */
  private static final Gson SCRIPT_SAFE = new GsonBuilder().serializeNulls().create();

  private HtmlReport() {}

  static String render(Results results) throws IOException {
    Map<String, String> parts =
        Map.of(
            "style", read(OURS, "report.css"),
            "results", SCRIPT_SAFE.toJson(Json.objectOf(results)),
            "notices",
                SCRIPT_SAFE.toJson(read(ECHARTS, "NOTICE", "LICENSE", "licenses/LICENSE-d3")),
            "library", read(ECHARTS, "dist/echarts.common.min.js"),
            "script", read(OURS, "elements.js", "charts.js", "sections.js", "page.js"));
    // In one pass, so that a label which looks like a slot is left alone.
    return SLOT.matcher(read(OURS, "report.html"))
        .replaceAll(slot -> Matcher.quoteReplacement(parts.getOrDefault(slot.group(1), "")));
  }

  private static String read(String folder, String... names) throws IOException {
    StringBuilder text = new StringBuilder();
    for (String name : names) {
      text.append(IOUtils.toString(HtmlReport.class.getResource(folder + name), UTF_8))
          .append('\n');
    }
    return text.toString();
  }
}
