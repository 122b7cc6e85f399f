// Bars and columns, made of plain elements so that they follow the theme and the page's width.

/** @import { Row, Section } from "./data.js" */
import { rowsOf } from "./data.js";
import { make, meter, portion } from "./dom.js";

/** The labels of an axis take no more than about this many characters, so that they fit a phone. */
const AXIS_LENGTH = 40;

/**
 * A bar for each row, named by the first column, with its size and share.
 * @param {Section} section
 * @param {(label: string) => string} classOf
 */
export function bars(section, classOf = () => "") {
  const bar = (/** @type {Row} */ row) => {
    const label = row.text(section.columns[0]?.name ?? "");
    return make(
      "div",
      classOf(label),
      make("span", "", label, row.number("estimated") ? " (estimated)" : ""),
      meter(row.number("share"), 1),
      make("span", "amount", row.text("size_in_bytes")),
      make("span", "amount note", row.text("share")),
    );
  };
  return make("div", "bars", ...rowsOf(section).map(bar));
}

/**
 * A column for each row. The pointer or the arrow keys choose the one whose figures are given.
 * @param {Section} section
 * @param {string} figure The name of the column that gives the heights.
 * @param {(label: string) => string} tickOf Shortens a row's label for the axis.
 */
export function columns(section, figure, tickOf) {
  const rows = rowsOf(section);
  const labels = rows.map((row) => row.text(section.columns[0]?.name ?? ""));
  const heights = rows.map((row) => row.number(figure));
  const highest = Math.max(...heights);
  const ticks = labels.map(tickOf);
  const longest = Math.max(...ticks.map((tick) => tick.length));
  const every = Math.ceil((rows.length * longest) / AXIS_LENGTH);
  const readout = make("p", "readout");
  readout.role = "status";

  let current = 0;
  const choose = (/** @type {number} */ place) => {
    const row = rows[place];
    if (!row) return;
    plot.children[current]?.classList.remove("current");
    plot.children[place]?.classList.add("current");
    current = place;
    const keys = `${row.text("keys")} ${row.number("keys") === 1 ? "key" : "keys"}`;
    const name = `${section.columns[0]?.heading}: ${labels[place]}`;
    readout.textContent = `${name} · ${row.text(figure)} in ${keys}`;
  };
  const column = (/** @type {number} */ height, /** @type {number} */ place) => {
    const filled = make("i", height ? "" : "none");
    filled.style.height = portion(height, highest);
    const element = make("span", "", filled);
    if (place % every === 0) element.append(make("small", "", ticks[place] ?? ""));
    element.addEventListener("pointerenter", () => choose(place));
    return element;
  };

  const plot = make("div", rows.length > 40 ? "plot dense" : "plot", ...heights.map(column));
  Object.assign(plot, { tabIndex: 0, role: "group", ariaLabel: section.title });
  plot.addEventListener("keydown", ({ key }) =>
    choose(current + ({ ArrowRight: 1, ArrowLeft: -1 }[key] ?? 0)),
  );
  choose(heights.indexOf(highest));
  const top = make("p", "note", rows[current]?.text(figure) ?? "");
  return make("div", "chart", top, plot, readout);
}
