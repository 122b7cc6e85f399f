// What the page is given. Every figure comes with its text, so nothing is formatted here.

/**
 * @typedef {string | [text: string, value: number]} Cell
 * @typedef {{ name: string, heading: string, kind: string }} Column
 *
 * @typedef {object} Section
 * @property {string} id
 * @property {string} title
 * @property {Column[]} columns
 * @property {Cell[][]} rows Facts are one row, and sentences are one column.
 * @property {string[]} notes What was cut to keep the page small.
 */

/** @param {Cell | undefined} cell */
export function textOf(cell = "") {
  return typeof cell === "string" ? cell : cell[0];
}

/** @param {Cell | undefined} cell */
export function numberOf(cell) {
  return Array.isArray(cell) ? cell[1] : undefined;
}

/** A row whose cells are found by column name. A missing one is empty, or 0. */
export class Row {
  /**
   * @param {Column[]} columns
   * @param {Cell[]} cells
   */
  constructor(columns, cells) {
    this.cells = new Map(columns.map((column, place) => [column.name, cells[place]]));
  }

  /** @param {string} name */
  text(name) {
    return textOf(this.cells.get(name));
  }

  /** @param {string} name */
  number(name) {
    return numberOf(this.cells.get(name)) ?? 0;
  }
}

/** @param {Section} section */
export function rowsOf(section) {
  return section.rows.map((cells) => new Row(section.columns, cells));
}

/**
 * The one row of some facts.
 * @param {Section | undefined} section
 */
export function factsOf(section) {
  return new Row(section?.columns ?? [], section?.rows[0] ?? []);
}

/**
 * The named columns, in that order.
 * @param {Section} section
 * @param {string} names With blanks between them.
 * @returns {Section}
 */
export function only(section, names) {
  const placeOf = (/** @type {string} */ name) =>
    section.columns.findIndex((column) => column.name === name);
  const places = names.split(" ").map(placeOf);
  /** @type {<T>(all: T[]) => T[]} */
  const pick = (all) => places.flatMap((place) => (place < 0 ? [] : all.slice(place, place + 1)));
  return { ...section, columns: pick(section.columns), rows: section.rows.map(pick) };
}
