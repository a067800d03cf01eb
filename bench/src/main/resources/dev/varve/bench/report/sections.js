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

const perSecond = (rate) => (rate == null ? MISSING : `${number(rate)}/s`);
const compactRate = (rate) => `${COMPACT.format(rate)}/s`;
const RATE = metric("Operations a second", perOperation((result) => result.ops_per_sec), perSecond);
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
  metric("Cached, over the size of the data", ofStores((result) => result.cached_share), times),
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
    chart(`${step}: ${title}`, shown.find((it) => it.title === title), configs,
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
    { heading: "Set beside", of: (it) => it.reference },
    anyHas("verdict") && { heading: "Verdict", of: (it) => element(it.met == null ? "span" : it.met ? "span.good" : "span.bad", it.verdict) },
  ];
  return table(columns.filter(Boolean), rows);
}

/** A long list gets a tab for each step, which a measure names before its colon, or in speed for each kind of row. */
function findings(kind, explanation) {
  const rows = run.findings.filter((finding) => finding.kind === kind);
  if (rows.length === 0) return null;
  const groupOf = ({ measure, config }) => (run.options.suite === "speed" && config.split(".")[0]) ||
    (rows.length > FINDINGS_AT_ONCE && stepNames.find((step) => measure.startsWith(`${step}:`))) || "whole run";
  return [
    note(explanation),
    tabs(distinct(rows.map(groupOf)), (group) => findingsTable(rows.filter((it) => groupOf(it) === group))),
  ];
}

function ratioCharts(ratios) {
  // A wide interval is cut at the edge, or it would shrink every bar.
  const range = {
    min: Math.min(0.99, ...ratios.map((ratio) => ratio.min)),
    max: Math.max(1.01, ...ratios.map((ratio) => ratio.max)),
  };
  const titleOf = ({ engine, peer, config }) =>
    `${engineName(engine)} over ${engineName(peer)}${configs.length > 1 ? `: ${config}` : ""}`;
  const groups = Map.groupBy(ratios, ({ engine, peer, config }) => JSON.stringify([engine, peer, config]));
  return element("div.wide", panels([...groups.values()].map((own) =>
    ratioChart(titleOf(own[0]), own.map((ratio) => ratio.step), own, range))));
}

function relativeRates() {
  const ratios = run.ratios.filter((ratio) => !ratio.moves && !resultOf(ratio.config, ratio.step, ratio.engine).offered_ops_per_sec);
  return ratios.length === 0 ? null : [
    note("Right of 1× the first engine is faster. A bar is the median over pairs of turns, and its line the confidence interval. A bar without a line is a single pair."),
    ratioCharts(ratios),
  ];
}

function versions() {
  const ratios = run.ratios.filter((ratio) => ratio.moves);
  const moves = ratios.flatMap((ratio) => ratio.moves.map((move) => ({ ...ratio, ...move })));
  return ratios.length === 0 ? null : [
    note("The rate of each version over that of the first one named, with its confidence interval. Then the costs that moved."),
    ratioCharts(ratios),
    moves.length === 0 ? note("No cost moved.") : table([
      { heading: "Version", kind: "name", of: (it) => engineName(it.engine) },
      { heading: "Step", kind: "name", of: (it) => (configs.length > 1 ? `${it.config} ${it.step}` : it.step) },
      { heading: "Rate", of: (it) => `${times(it.median)} ${it.verdict ?? ""}` },
      { heading: "What moved", of: (it) => it.name },
      { heading: "From", kind: "figure", of: (it) => number(it.before) },
      { heading: "To", kind: "figure", of: (it) => number(it.after) },
    ], moves),
  ];
}

/** Each configuration of a sweep is named for its point, after an @. */
function curves() {
  const sweep = run.options.sweep;
  if (!sweep) return null;
  const swept = run.steps.filter((result) => !result.config.startsWith("baseline") && result.ops > 1);
  const familyOf = (result) => result.config.split("@")[0];
  const pointOf = (result) => result.config.split("@")[1];
  const chart = (results, step, title, point, xAxis, yAxis) => lineChart(`${step}: ${title}`,
    engines.map((engine) => ({
      engine, points: results.filter((it) => it.engine === engine && it.step === step).map(point),
    })), xAxis, yAxis, yAxis.format);
  const charts = (results) => stepNames.flatMap((step) => (sweep.parameter === "offered-load"
    ? PERCENTILES.slice(0, 2).map(([name, field]) => chart(results.filter((it) => it.offered_ops_per_sec), step,
      `${name} latency by throughput`, (it) => [it.ops_per_sec, it[field]], { format: compactRate }, { type: "log", format: micros }))
    : chart(results, step, `rate by ${sweep.parameter}`, (it) => [pointOf(it), it.ops_per_sec],
      { type: "category", data: distinct(swept.map(pointOf)) }, { format: compactRate })));
  return [
    note("Each point has stores of its own. Under an offered load, a request is timed from when it was due."),
    legend(engines),
    tabs(distinct(swept.map(familyOf)), (family) => panels(charts(swept.filter((it) => familyOf(it) === family)))),
  ];
}

function stores() {
  const optionsOf = ({ set_up }) => element("details", element("summary", counted(Object.keys(set_up.options).length, "option")),
    element("pre", Object.entries(set_up.options).map(([name, value]) => `${name}=${value}`).join("\n")));
  const mostCached = ({ engine, config }) => Math.max(0, ...run.steps
    .filter((it) => it.engine === engine && it.config === config).map((it) => it.cached_share));
  return run.stores.length === 0 ? null : [
    note("How each store really ran. Varve and RocksDB have the same memory, of which the cache gets what the memtables leave. RocksDB keeps its indexes and filters on top of that. Both double their threads of compaction while the run waits for it."),
    table([
      configs.length > 1 && { heading: "Configuration", kind: "name", of: (it) => it.config },
      { heading: "Engine", kind: "name", of: (it) => engineName(it.engine) },
      { heading: "Layout", of: (it) => it.set_up.layout },
      { heading: "Compaction threads", kind: "figure", of: (it) => number(it.set_up.compaction_threads) },
      { heading: "Most cached, over the data", kind: "figure", of: (it) => times(mostCached(it) || null) },
      { heading: "Left out", of: (it) => it.set_up.left_out.join(", ") },
      { heading: "In effect", of: optionsOf },
    ].filter(Boolean), run.stores),
  ];
}

const rates = () => metricCharts([RATE]);

const throughputOverTime = () => [
  note("Operations a second in each interval of a store's own measured time. Dips are stalls. A step of short turns has a point for each turn."),
  ...lineCharts(
    (result) => result.ops > 1 ? result.interval_ops_per_sec.map((rate, i) => [(i + 1) * result.interval_seconds, rate]) : [],
    { format: seconds }, { format: compactRate }, perSecond),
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
  const sizes = ({ shape }) => [shape.blob_bytes, ...shape.levels.map((level) => level.bytes)];
  const chart = ({ engine, config, shape }, _, all) => {
    const rows = new Map(shape.levels.map((level) => [`level ${level.level}`, level]));
    const scale = { max: Math.max(...all.flatMap(sizes)), margins: { left: 64, right: 200 } };
    if (shape.blob_bytes > 0) rows.set("blobs", { bytes: shape.blob_bytes });
    const label = (size, row) => {
      const { runs, files } = rows.get(row);
      return runs ? `${bytes(size)}, ${counted(runs, "run")}, ${counted(files, "file")}` : bytes(size);
    };
    const title = engineName(engine) + (configs.length > 1 ? `: ${config}` : "");
    return barChart(title, [...rows.keys()], [engine], (row) => rows.get(row).bytes, label, scale);
  };
  const after = (step) => shaped.filter((result) => result.step === step);
  const steps = distinct(shaped.map((result) => result.step));
  const lastWithMostStores = steps.reduce((a, b) => (after(b).length >= after(a).length ? b : a));
  return [
    note("The levels that held data after a step, all on one scale. Level 0 takes the flushes. Both engines fill the others from the last upwards, which is 15 in Varve and usually 6 in RocksDB. A read may have to look at every run."),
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
