// A table that sorts, and that is searched and shown a part at a time if it is long.

/** @import { Cell, Column, Section } from "./data.js" */
import { numberOf, textOf } from "./data.js";
import { button, make, meter } from "./dom.js";

const FIRST_ROWS = 15;
const MORE_ROWS = 100;
const WORDS = new Set(["text", "name", "flag"]);
const collator = new Intl.Collator("en", { numeric: true });

/**
 * What is not known comes last, in both directions.
 * @param {Cell | undefined} a
 * @param {Cell | undefined} b
 * @param {number} direction
 */
function compare(a, b, direction) {
  const [x, y] = [numberOf(a), numberOf(b)];
  if (x !== undefined && y !== undefined) return direction * (x - y);
  if (!a || !b) return Number(!a) - Number(!b);
  return direction * collator.compare(textOf(a), textOf(b));
}

/**
 * @param {Column} column
 * @param {Cell | undefined} cell
 */
function tableCell(column, cell) {
  const [text, value] = [textOf(cell), numberOf(cell) ?? 0];
  const element = make("td", `${column.kind} of-${column.name}`, make("bdi", "", text));
  if (column.kind === "bar") element.append(meter(value, 1));
  if (column.kind === "sizechange" && value) element.classList.add(value > 0 ? "up" : "down");
  return element;
}

export class DataTable {
  /** @param {Section} section */
  constructor(section) {
    this.rows = section.rows;
    this.limit = FIRST_ROWS;
    this.columns = section.columns
      .map((column, place) => ({ ...column, place, header: make("th", column.kind) }))
      .filter(({ place }) => section.rows.some((row) => textOf(row[place])));
    for (const column of this.columns) {
      column.header.scope = "col";
      column.header.append(button("", () => this.sort(column), column.heading));
    }

    this.search = make("input", "");
    Object.assign(this.search, { type: "search", placeholder: "Search", spellcheck: false });
    this.search.ariaLabel = `Search: ${section.title}`;
    this.search.addEventListener("input", () => this.show(FIRST_ROWS));
    this.status = make("span", "status");
    this.status.role = "status";
    this.more = button("more", () => this.showMore(), "Show more");

    this.body = make("tbody", "");
    const head = make("thead", "", make("tr", "", ...this.columns.map(({ header }) => header)));
    const table = make("table", "", head, this.body);
    table.ariaLabel = section.title;
    this.element = make("div", "data", make("div", "scroll", table));
    if (this.rows.length > FIRST_ROWS) {
      this.element.prepend(make("div", "tools", this.search, this.status));
      this.element.append(this.more);
    }
    this.show(FIRST_ROWS);
  }

  /**
   * Figures start with the biggest, and words with the first.
   * @param {Column & { place: number, header: HTMLElement }} column
   */
  sort({ kind, place, header }) {
    const ascending = header.ariaSort ? header.ariaSort === "descending" : WORDS.has(kind);
    for (const other of this.columns) other.header.ariaSort = null;
    header.ariaSort = ascending ? "ascending" : "descending";
    this.rows = [...this.rows].sort((a, b) => compare(a[place], b[place], ascending ? 1 : -1));
    this.show(this.limit);
  }

  showMore() {
    this.show(this.limit + MORE_ROWS);
    // The button goes away with the last rows, and the focus must not go with it.
    if (this.more.hidden) this.search.focus({ preventScroll: true });
  }

  /** @param {number} limit */
  show(limit) {
    const wanted = this.search.value.trim().toLowerCase();
    const found = this.rows.filter((row) =>
      row.some((cell) => typeof cell === "string" && cell.toLowerCase().includes(wanted)),
    );
    const rows = wanted ? found : this.rows;
    const shown = rows.slice(0, limit);
    const cells = (/** @type {Cell[]} */ row) =>
      this.columns.map((column) => tableCell(column, row[column.place]));
    this.body.replaceChildren(...shown.map((row) => make("tr", "", ...cells(row))));
    this.limit = limit;
    this.more.hidden = shown.length === rows.length;
    const count = `${shown.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
    this.status.textContent = rows.length
      ? `${count} ${wanted ? "that match" : "rows"}`
      : "No row on this page matches";
  }
}
