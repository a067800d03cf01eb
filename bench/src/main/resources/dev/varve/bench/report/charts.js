// The kinds of chart, drawn by ECharts. Each function returns a figure, or null if it has no data.

const FAINT = "#5d6b7a";
const RULE = { lineStyle: { color: "#e8ecf0" } };
const BAR_PIXELS = 13;

/** An axis measures its labels in its own font, and not in the chart's. So each names this too. */
const FONT = "system-ui, sans-serif";

const charts = new Set();

/** A chart needs its width, so it is drawn only once its figure is in the page. */
function refreshCharts() {
  for (const chart of charts) {
    if (chart.canvas.isConnected) {
      chart.drawn ??= echarts.init(chart.canvas, null, { renderer: "svg" });
      chart.drawn.resize();
      chart.drawn.setOption(chart.option);
    } else if (chart.drawn) {
      chart.drawn.dispose();
      charts.delete(chart);
    }
  }
}

function figure(title, heightPixels, option) {
  const canvas = element("div");
  canvas.style.height = `${heightPixels}px`;
  const textStyle = { fontFamily: FONT };
  charts.add({ canvas, option: { animation: false, textStyle, ...option } });
  return element("figure", element("figcaption", title), canvas);
}

function rowAxis(rows) {
  return {
    type: "category", data: rows, inverse: true,
    axisTick: { show: false }, axisLine: RULE, axisLabel: { color: "#1d2630", interval: 0, fontFamily: FONT },
  };
}

/**
 * Labelled bars. `value(row, engine)` is null if missing, and undefined if it does not apply.
 * Charts with the same `scale`, of a maximum and two margins, can be compared by eye.
 */
function barChart(title, rows, engines, value, label, scale) {
  const applies = (row, engine) => value(row, engine) !== undefined;
  if (rows.length === 0) return null;
  engines = engines.filter((engine) => rows.some((row) => applies(row, engine)));
  const labels = rows.flatMap((row) =>
    engines.filter((engine) => applies(row, engine)).map((engine) => label(value(row, engine), row)));
  return figure(title, 12 + rows.length * (engines.length * BAR_PIXELS + 10), {
    grid: { left: 8, right: 8 + 6.5 * Math.max(...labels.map((text) => text.length)), top: 6, bottom: 6, containLabel: !scale, ...scale?.margins },
    xAxis: { show: false, max: scale?.max ?? "dataMax", axisLabel: { show: false } },
    yAxis: rowAxis(rows),
    series: engines.map((engine) => ({
      type: "bar", silent: true, color: engineColour(engine), barWidth: BAR_PIXELS - 2, barGap: "18%",
      data: rows.map((row) => (applies(row, engine) ? value(row, engine) ?? 0 : "-")),
      label: {
        show: true, position: "right", color: FAINT, fontSize: 11,
        formatter: ({ dataIndex }) => label(value(rows[dataIndex], engine), rows[dataIndex]),
      },
    })),
  });
}

/** Bars from parity on a logarithmic axis, with a line across each ratio's confidence interval. */
function ratioChart(title, rows, ratios, range) {
  if (rows.length === 0) return null;
  const whiskers = ratios.flatMap(({ low, high }, row) =>
    low < high ? [[Math.log2(low), row], [Math.log2(high), row], "-"] : []);
  return figure(title, 36 + 25 * rows.length, {
    grid: { left: 8, right: 8, top: 6, bottom: 10, containLabel: true },
    xAxis: {
      min: Math.floor(Math.log2(range.min)), max: Math.ceil(Math.log2(range.max)), minInterval: 1,
      splitLine: RULE, axisLabel: { color: FAINT, fontFamily: FONT, hideOverlap: true, formatter: (power) => (power < 0 ? `1/${2 ** -power}` : `${2 ** power}×`) },
    },
    yAxis: [
      { ...rowAxis(rows), axisLine: { lineStyle: { color: FAINT } } },
      { ...rowAxis(ratios.map((ratio) => `${times(ratio.median)} ${ratio.verdict ?? ""}`)), axisLine: { show: false } },
    ],
    series: [
      {
        type: "bar", silent: true, barWidth: BAR_PIXELS + 2,
        data: ratios.map(({ median, engine, peer, verdict }) => ({
          value: Math.log2(median),
          itemStyle: { color: engineColour(median >= 1 ? engine : peer), opacity: verdict === "undecided" ? 0.3 : 0.75 },
        })),
      },
      {
        type: "line", silent: true, data: whiskers, clip: true, color: "#1d2630", lineStyle: { width: 1 },
        symbol: "rect", symbolSize: [1, 7], showAllSymbol: true,
      },
    ],
  });
}

/** Lines of [x, y] points, each line with its engine. `yFormat` is for the tooltip. */
function lineChart(title, lines, xAxis, yAxis, yFormat) {
  if (!lines.some((line) => line.points.length > 0)) return null;
  const styled = (axis) => ({
    axisTick: { show: false }, axisLine: RULE, splitLine: RULE, ...axis,
    axisLabel: { color: FAINT, fontFamily: FONT, hideOverlap: true, formatter: axis.format },
  });
  return figure(title, 170, {
    grid: { left: 8, right: 24, top: 12, bottom: 10, containLabel: true },
    xAxis: { ...styled({ splitNumber: 3, ...xAxis }), splitLine: { show: false } },
    yAxis: styled({ splitNumber: 4, ...yAxis }),
    tooltip: {
      trigger: "axis",
      formatter: (points) => element("div", points.map((point) =>
        element("div", `${point.seriesName}: ${yFormat(point.value[1])}`))),
    },
    series: lines.map(({ engine, points }) => ({
      type: "line", name: engineName(engine), color: engineColour(engine), data: points,
      symbol: "circle", symbolSize: 4, showSymbol: points.length <= 20, lineStyle: { width: 1.5 },
    })),
  });
}
