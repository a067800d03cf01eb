// Parts of the page. Strings become text nodes, and never markup.

const MISSING = "n/a";
const ENGINES = new Map([
  ["varve", { name: "Varve", colour: "#0b6e99" }],
  ["rocksdb", { name: "RocksDB", colour: "#e08a1e" }],
  ["rocksdb-row-cache", { name: "RocksDB with row cache", colour: "#a8560b" }],
  ["lmdb", { name: "LMDB", colour: "#8a5fbf" }],
]);

const MORE_COLOURS = ["#3f9b5b", "#c2455f", "#6b5b3e", "#52b6d6", "#5a5fd0", "#9aa52a", "#7d8894"];
const colours = new Map([...ENGINES].map(([engine, { colour }]) => [engine, colour]));

/** A path is cut to its end, which tells two distributions apart. */
function engineName(engine) {
  const [, kind, named] = engine.match(/^([^@]*)@?(.*)$/s);
  const hasOthers = engines.some((other) => other.startsWith(`${kind}@`));
  const version = named || (hasOthers && run.environment.engines[engine]?.version);
  const name = ENGINES.get(kind)?.name ?? kind;
  return version ? `${name} ${version.length > 28 ? `…${version.slice(-27)}` : version}` : name;
}

function engineColour(engine) {
  if (!colours.has(engine)) colours.set(engine, MORE_COLOURS[(colours.size - ENGINES.size) % MORE_COLOURS.length]);
  return colours.get(engine);
}

const distinct = (values) => [...new Set(values)];

const THREE_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const COMPACT = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3, notation: "compact" });

function number(value) {
  if (value == null) return MISSING;
  if (value > 0 && value < 0.001) return "<0.001";
  return value >= 1000 ? Math.round(value).toLocaleString("en-US") : THREE_DIGITS.format(value);
}

/** A format that shows a value in the largest unit that it reaches. */
function inUnits(step, ...units) {
  return (value) => {
    if (value == null) return MISSING;
    const power = Math.max(0, units.findLastIndex((_, i) => value >= step ** i));
    return `${number(value / step ** power)} ${units[power]}`;
  };
}

const bytes = inUnits(1024, "B", "KiB", "MiB", "GiB", "TiB");
const micros = inUnits(1000, "µs", "ms", "s");
const seconds = (value) => (value == null ? MISSING : `${number(value)} s`);
const times = (value) => (value == null ? MISSING : `${value >= 0.1 && value < 10 ? value.toFixed(2) : number(value)}×`);
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** An element from a selector like "p.note". Children that are null or false are left out. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

const note = (text) => element("p.note", text);

function legend(engines) {
  return element("div.legend", engines.map((engine) => {
    const swatch = element("span.swatch");
    swatch.style.background = engineColour(engine);
    return element("span", swatch, engineName(engine));
  }));
}

/** Each column has a heading, a function from a row to its cell, and perhaps a class. */
function table(columns, rows) {
  const cell = (tag, column, content) => element(`${tag}.${column.kind ?? "text"}`, content);
  return element("div.sheet", element("table",
    element("tr", columns.map((column) => cell("th", column, column.heading))),
    rows.map((row) => element("tr", columns.map((column) => cell("td", column, column.of(row)))))));
}

/** Shows what `render` makes of one name at a time. */
function tabs(names, render, first = names[0]) {
  if (names.length <= 1) return render(first);
  const content = element("div");
  const buttons = names.map((name) => element("button", name));
  const show = (chosen) => {
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", names[i] === chosen));
    content.replaceChildren(render(chosen));
    refreshCharts();
  };
  buttons.forEach((button, i) => button.addEventListener("click", () => show(names[i])));
  show(first);
  return element("div", element("div.tabs", buttons), content);
}

function panels(figures) {
  const drawn = figures.filter((figure) => figure != null);
  return drawn.length > 0 ? element("div.panels", drawn) : note("Nothing of this was measured.");
}
