// Puts the page together.

const SECTIONS = [
  ["Relative QPS", relativeRates],
  ["Versions", versions],
  ["Curves", curves],
  ["Beside the published figures", () => findings("published", "The published figures are from Mark Callaghan's Small Datum posts, on other hardware and with far more data.")],
  ["Targets", () => findings("target", "Varve's own aims. One is met or missed only if its whole confidence interval is on that side.")],
  ["Checks", () => findings("check", "Whether each step was what it claims to be.")],
  ["Rates", rates],
  ["Throughput over time", throughputOverTime],
  ["Latency", latency],
  ["CPU and IO", costs],
  ["Amplification", amplification],
  ["Shape of the tree", treeShape],
  ["Stores", stores],
  ["Table", allFigures],
];

/** One sentence for each two engines that were compared. */
function verdicts() {
  // A load that only prepares the chosen steps runs once.
  const isAsked = (ratio) => ratio.pairs > 1 || run.options.steps.length === 0;
  const judged = run.ratios.filter((ratio) => ratio.verdict && isAsked(ratio)).sort((a, b) => a.median - b.median);
  return [...Map.groupBy(judged, ({ engine, peer }) => JSON.stringify([engine, peer])).values()].map((ratios) => {
    const count = (verdict) => ratios.filter((ratio) => ratio.verdict === verdict).length;
    const at = ({ median, step, config }) =>
      `${times(median)} (${step}${configs.length > 1 ? `, ${config}` : ""})`;
    return element("p.verdict",
      `${engineName(ratios[0].engine)} was ahead of ${engineName(ratios[0].peer)} in ${count("faster")} of ${counted(ratios.length, "step")} and behind in ${count("slower")}`,
      count("same") > 0 && `, the same in ${count("same")}`,
      count("undecided") > 0 && `, with ${count("undecided")} undecided`,
      ratios.length > 1 ? `. Its relative rate ran from ${at(ratios[0])} to ${at(ratios.at(-1))}.` : ".");
  });
}

function setUp() {
  const { options, environment: machine } = run;
  const { data, settings } = run.configs[0];
  const inWords = (facts) =>
    Object.entries(facts).map(([name, fact]) => `${name.replaceAll("_", " ")}: ${fact}`).join(", ");
  const facts = [
    ["Data", `${number(data.keys)} rows of ${number(data.key_bytes)} + ${number(data.value_bytes)} bytes, ${data.key_choice ?? options.key_choice} choice of keys${options.keys_from ? ` from ${options.keys_from}` : ""}`],
    ["Set-up", `${options.setup}, ${counted(options.threads, "thread")}, ${bytes(settings.cache_bytes)} of cache, write buffers of ${bytes(settings.write_buffer_bytes)}, compression ${settings.compression}`],
    ...(run.configs.length > 1 ? [["Variants", `${run.configs.map((config) => config.name).join(", ")}. The lines above describe the first.`]] : []),
    ["Machine", `${machine.cpu}, ${counted(machine.cores, "core")}, ${bytes(machine.memory_bytes)}, ${machine.os}, ${machine.file_system}, Java ${machine.java}`],
    ...Object.entries(machine.engines).map(([engine, about]) => [engineName(engine), inWords(about)]),
    ...Object.entries(options.engine_options ?? {}).map(([engine, own]) =>
      [`Options of ${engineName(engine)}`, Object.entries(own).map((option) => option.join("=")).join(", ")]),
    ...(run.load?.steal_share == null ? [] : [["Load", `${number(run.load.load_at_start)} at the start; then ${percent(run.load.others_share)} of the processors went to other processes, and ${percent(run.load.steal_share)} to other machines`]]),
    ["Started", `${machine.started_at}, with seed ${options.seed}`],
  ];
  return element("dl", facts.flatMap(([name, text]) => [element("dt", name), element("dd", text)]));
}

function showPage() {
  const title = `varve bench ${run.options.suite}`;
  const sections = (run.steps.length > 0 ? SECTIONS : [])
    .map(([heading, render]) => ({ heading, id: heading.toLowerCase().replaceAll(" ", "-"), content: render() }))
    .filter(({ content }) => content != null);
  const folded = (summary, text) => element("details", element("summary", summary), element("pre", text));

  document.title = run.label ? `${run.label} - ${title}` : title;
  document.body.append(
    element("header",
      element("h1", title),
      run.label && element("p.label", run.label),
      !run.complete && element("p.warning", "This run did not finish. These are the steps that did."),
      run.options.quick && element("p.warning", "A quick run shows that the suite works. It is too short to judge an engine by."),
      run.load?.busy && element("p.warning", `The machine was busy, so do not trust these figures: ${run.load.busy}.`),
      verdicts(),
      setUp()),
    element("nav", sections.map(({ heading, id }) => Object.assign(element("a", heading), { href: `#${id}` }))),
    element("main", sections.map(({ heading, id, content }) =>
      Object.assign(element("section", element("h2", heading), content), { id }))),
    element("footer",
      folded("All options and configurations", JSON.stringify({ options: run.options, configs: run.configs }, null, 2)),
      folded(`Charts by Apache ECharts ${echarts.version}: its notice and licences`, JSON.parse(document.getElementById("notices").textContent))));
  refreshCharts();
  window.addEventListener("resize", refreshCharts);
}

showPage();
