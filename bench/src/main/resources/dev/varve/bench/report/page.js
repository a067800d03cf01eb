// Puts the page together.

const SECTIONS = [
  ["Relative QPS", relativeRates],
  ["Beside the published figures", findings],
  ["Rates", rates],
  ["Throughput over time", throughputOverTime],
  ["Latency", latency],
  ["CPU and IO", costs],
  ["Amplification", amplification],
  ["Shape of the tree", treeShape],
  ["Table", allFigures],
];

const CLOSE = 1.05;

/** One sentence for each peer. A step is too close to call within 5%, or if its pairs of slices disagree. */
function verdicts() {
  return distinct(run.ratios.map((ratio) => ratio.peer)).map((peer) => {
    const ratios = run.ratios.filter((ratio) => ratio.peer === peer).sort((a, b) => a.median - b.median);
    const ahead = ratios.filter((ratio) => ratio.min > 1 && ratio.median > CLOSE).length;
    const behind = ratios.filter((ratio) => ratio.max < 1 && ratio.median < 1 / CLOSE).length;
    const close = ratios.length - ahead - behind;
    const at = ({ median, step, config }) =>
      `${times(median)} (${step}${configs.length > 1 ? `, ${config}` : ""})`;
    return element("p.verdict",
      `Varve was ahead of ${engineName(peer)} in ${ahead} of ${counted(ratios.length, "step")} and behind in ${behind}`,
      close > 0 && `, with ${close} too close to call`,
      ratios.length > 1 ? `. Its relative rate ran from ${at(ratios[0])} to ${at(ratios.at(-1))}.` : ".");
  });
}

function setUp() {
  const { options, environment: machine } = run;
  const { data, settings } = run.configs[0];
  const inWords = (facts) =>
    Object.entries(facts).map(([name, fact]) => `${name.replaceAll("_", " ")}: ${fact}`).join(", ");
  const facts = [
    ["Data", `${number(data.keys)} rows of ${number(data.key_bytes)} + ${number(data.value_bytes)} bytes, ${options.key_choice} choice of keys${options.keys_from ? ` from ${options.keys_from}` : ""}`],
    ["Set-up", `${options.setup}, ${counted(options.threads, "thread")}, ${bytes(settings.cache_bytes)} of cache, write buffers of ${bytes(settings.write_buffer_bytes)}, compression ${settings.compression}, layout ${settings.layout}`],
    ...(run.configs.length > 1 ? [["Variants", `${run.configs.map((config) => config.name).join(", ")}. The lines above describe the first.`]] : []),
    ["Machine", `${machine.cpu}, ${counted(machine.cores, "core")}, ${bytes(machine.memory_bytes)}, ${machine.os}, ${machine.file_system}, Java ${machine.java}`],
    ...Object.entries(machine.engines).map(([engine, about]) => [engineName(engine), inWords(about)]),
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
