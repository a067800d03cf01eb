// The sections of the report, from the fields of results.json. A section that is null is left out.

const run = JSON.parse(document.getElementById("results").textContent);
const configs = distinct(run.steps.map((result) => result.config));
const engines = distinct(run.steps.map((result) => result.engine));
const stepNames = distinct(run.steps.map((result) => result.step));

const resultsOf = (config, step) => run.steps.filter((it) => it.config === config && it.step === step);
const resultOf = (config, step, engine) => resultsOf(config, step).find((it) => it.engine === engine);

// A metric is undefined for a step to which it does not apply, and null where it is missing.
// A step that only reshapes the tree counts as one operation, which would dwarf all others.
const perOperation = (figure) => (result) => (result.ops > 1 ? figure(result) : undefined);
const counter = (name) => perOperation((result) => result.per_op[name]);
const ofWrites = (figure) => (result) => (result.totals.user_write_bytes > 0 ? figure(result) : undefined);
const ofStores = (figure) => (result) => (result.shape ? figure(result) : undefined);
const meanRequest = (way) => (result) =>
  result.totals[`device_${way}_requests`] === 0 ? undefined : result[`mean_${way}_request_bytes`];
const ofChanges = (figure) => ofStores((result) => (result.totals.table_write_bytes === 0 ? undefined : figure(result)));

/** Rows in which no engine exceeds `negligible` are left out of its charts. */
const metric = (title, of, format, negligible = 0) => ({ title, of, format, negligible });

const RATE = metric("Operations a second", perOperation((result) => result.ops_per_sec), number);
const COSTS = [
  metric("CPU per operation", perOperation((result) => result.cpu_us_per_op), micros),
  metric("System CPU per operation", perOperation(({ per_op }) => per_op.system_cpu_seconds && per_op.system_cpu_seconds * 1e6), micros),
  metric("Heap allocated per operation", counter("heap_allocated_bytes"), bytes),
  metric("Device reads per operation", counter("device_read_requests"), number, 0.001),
  metric("Bytes read per operation", counter("process_read_bytes"), bytes, 1),
  metric("Bytes written per operation", counter("process_write_bytes"), bytes, 1),
  metric("Mean device read", meanRequest("read"), bytes),
  metric("Mean device write", meanRequest("write"), bytes),
  metric("Peak resident memory", (result) => result.peak_rss_bytes, bytes),
];
const AMPLIFICATION = [
  metric("Write amplification", ofWrites((result) => result.write_amplification), times),
  metric("Space amplification", ofChanges((result) => result.space_amplification), times),
  metric("Peak size on disk", ofChanges((result) => result.peak_disk_bytes), bytes),
  metric("Compaction, wall time", ofStores((result) => result.totals.compaction_seconds), seconds, 0.01),
  metric("Compaction, CPU", ofStores((result) => result.totals.compaction_cpu_seconds), seconds, 0.01),
  metric("Writers held back", ofWrites((result) => result.totals.stall_seconds), seconds, 0.001),
];
const FINDINGS_AT_ONCE = 25;
const PERCENTILES = [
  ["p50", "p50_us"], ["p99", "p99_us"], ["p99.9", "p999_us"], ["p99.99", "p9999_us"], ["max", "max_us"],
];

/** One configuration gets a chart for each metric. Several are set side by side, step by step. */
function metricCharts(metrics) {
  const chart = (title, { of, format, negligible }, rows, resultAt) => {
    const value = (row, engine) => resultAt(row, engine) && of(resultAt(row, engine));
    const matters = (row) => engines.some((engine) => value(row, engine) > negligible);
    return barChart(title, rows.filter(matters), engines, value, format);
  };
  const shown = metrics.filter(({ of, negligible }) => run.steps.some((result) => of(result) > negligible));
  const others = metrics.filter((it) => !shown.includes(it));
  const missing = others.filter(({ of }) => run.steps.some((result) => of(result) === null));
  const listing = (lead, some) => some.length > 0 && note(`${lead}: ${some.map((it) => it.title).join("; ")}.`);
  const acrossSteps = (it) =>
    chart(it.title, it, stepNames, (step, engine) => resultOf(configs[0], step, engine));
  const acrossConfigs = (title) => panels(stepNames.map((step) =>
    chart(step, shown.find((it) => it.title === title), configs,
      (config, engine) => resultOf(config, step, engine))));
  return [
    shown.length > 0 && legend(engines),
    shown.length > 0 && (configs.length === 1 ? panels(shown.map(acrossSteps)) : tabs(shown.map((it) => it.title), acrossConfigs)),
    listing("Next to nothing in every step", others.filter((it) => !missing.includes(it))),
    listing("Missing in this run", missing),
  ];
}

function lineCharts(pointsOf, xAxis, yAxis, yFormat) {
  const linesOf = (config, step) =>
    resultsOf(config, step).map((result) => ({ engine: result.engine, points: pointsOf(result) }));
  return [
    legend(engines),
    tabs(configs, (config) =>
      panels(stepNames.map((step) => lineChart(step, linesOf(config, step), xAxis, yAxis, yFormat)))),
  ];
}

function findingsTable(rows) {
  const withSpread = (figure, format) => figure && [
    format(figure.value),
    figure.min != null && element("small", `${number(figure.min)} to ${number(figure.max)}`),
  ];
  const anyHas = (field) => rows.some((finding) => finding[field] != null);
  const columns = [
    { heading: "Measure", of: (it) => [it.measure, Object.keys(it.figures).length === 0 && !it.ratio && element("small", "not measured")] },
    configs.length > 1 && { heading: "Configuration", kind: "name", of: (it) => it.config },
    ...distinct(rows.flatMap((it) => Object.keys(it.figures))).map((engine) => (
      { heading: engineName(engine), kind: "figure", of: (it) => withSpread(it.figures[engine], number) })),
    anyHas("ratio") && { heading: "Ratio", kind: "figure", of: (it) => withSpread(it.ratio, times) },
    { heading: "Published, modelled or aimed for", of: (it) => it.reference },
    anyHas("met") && { heading: "Met", of: (it) => it.met != null && (it.met ? element("span.good", "yes") : element("span.bad", "no")) },
  ];
  return table(columns.filter(Boolean), rows);
}

/** A long list gets a tab for each step, which a measure names before its colon, or in speed for each kind of row. */
function findings() {
  if (run.findings.length === 0) return null;
  const groupOf = ({ measure, config }) => (run.options.suite === "speed" && config.split(".")[0]) ||
    (run.findings.length > FINDINGS_AT_ONCE && stepNames.find((step) => measure.startsWith(`${step}:`))) || "whole run";
  return [
    note("What this suite exists to show. The published figures are from Mark Callaghan's Small Datum posts, on other hardware and with far more data."),
    tabs(distinct(run.findings.map(groupOf)), (group) => findingsTable(run.findings.filter((it) => groupOf(it) === group))),
  ];
}

function relativeRates() {
  if (run.ratios.length === 0) return null;
  const range = {
    min: Math.min(0.99, ...run.ratios.map((ratio) => ratio.min)),
    max: Math.max(1.01, ...run.ratios.map((ratio) => ratio.max)),
  };
  const chart = (peer, config) => {
    const ratios = run.ratios.filter((ratio) => ratio.peer === peer && ratio.config === config);
    const title = `Varve over ${engineName(peer)}${configs.length > 1 ? `: ${config}` : ""}`;
    return ratioChart(title, ratios.map((ratio) => ratio.step), ratios, range);
  };
  return [
    note("Right of 1× Varve is faster. A bar is the median over the pairs of slices that ran in turn, and its line their range. A bar without a line is a single pair."),
    element("div.wide", panels(engines.flatMap((peer) => configs.map((config) => chart(peer, config))))),
  ];
}

const rates = () => metricCharts([RATE]);

const throughputOverTime = () => [
  note("Operations a second in each interval of a store's own measured time. Dips are stalls."),
  ...lineCharts(
    (result) => result.ops > 1 ? result.interval_ops_per_sec.map((rate, i) => [(i + 1) * result.interval_seconds, rate]) : [],
    { format: seconds }, { format: (rate) => COMPACT.format(rate) }, number),
];

const latency = () => [
  note("The time of one request, on a logarithmic scale. A batch counts once, and a paced step times each request from when it was due."),
  ...lineCharts(
    (result) => PERCENTILES.map(([name, field]) => [name, result[field]]).filter(([, us]) => result.ops > 1 && us > 0),
    { type: "category", data: PERCENTILES.map(([name]) => name) }, { type: "log", format: micros }, micros),
];

const costs = () => [
  note("Less is better, except in the size of device requests. CPU is that of the whole process, with compaction, the collector and the compilers. Device figures count whatever else used the device. A chart leaves out the steps that cost next to nothing."),
  ...metricCharts(COSTS),
];

const amplification = () => [
  note("Writing is table and blob bytes over the bytes put. Space is the size on disk over the live keys and values. Compression can take both below 1×."),
  ...metricCharts(AMPLIFICATION),
];

function treeShape() {
  const shaped = run.steps.filter((result) => result.shape?.levels.length > 0);
  if (shaped.length === 0) return null;
  const chart = ({ engine, config, shape }) => {
    const rows = new Map(shape.levels.map((level) => [`L${level.level}`, level]));
    if (shape.blob_bytes > 0) rows.set("blobs", { bytes: shape.blob_bytes });
    const label = (size, row) => {
      const { runs, files } = rows.get(row);
      return runs ? `${bytes(size)}, ${counted(runs, "run")}, ${counted(files, "file")}` : bytes(size);
    };
    const title = engineName(engine) + (configs.length > 1 ? `: ${config}` : "");
    return barChart(title, [...rows.keys()], [engine], (row) => rows.get(row).bytes, label);
  };
  const after = (step) => shaped.filter((result) => result.step === step);
  const steps = distinct(shaped.map((result) => result.step));
  const lastWithMostStores = steps.reduce((a, b) => (after(b).length >= after(a).length ? b : a));
  return [
    note("The levels that held data after a step. A read may have to look at every run."),
    tabs(steps, (step) => element("div.wide", panels(after(step).map(chart))), lastWithMostStores),
  ];
}

function allFigures() {
  const figure = (heading, of, format) => ({
    heading, kind: "figure", of: (result) => (of(result) === undefined ? "" : format(of(result))),
  });
  const columns = [
    { heading: "Step", kind: "name", of: (result) => result.step },
    { heading: "Engine", kind: "name", of: (result) => engineName(result.engine) },
    figure("Threads", (result) => result.threads, number),
    figure("Time", (result) => result.seconds, seconds),
    ...[RATE, COSTS[0]].map(({ title, of, format }) => figure(title, of, format)),
    ...PERCENTILES.map(([name, field]) => figure(name, perOperation((result) => result[field]), micros)),
    figure("On disk", ofStores((result) => result.disk_bytes), bytes),
  ];
  return [
    note("report.tsv has more figures, and results.json all of them."),
    tabs(configs, (config) => table(columns, stepNames.flatMap((step) => resultsOf(config, step)))),
  ];
}
