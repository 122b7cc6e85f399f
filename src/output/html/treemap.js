// The patterns as a map that zooms, in which area is memory and colour is type.

/** @import { Row, Section } from "./data.js" */
/** @import { Box } from "./squarify.js" */
import { rowsOf } from "./data.js";
import { button, make, portion } from "./dom.js";
import { squarify } from "./squarify.js";

/**
 * @typedef {{ row: Row, size: number, parent?: Group | undefined, children: Group[] }} Group
 * @typedef {{ width: number, height: number }} Size
 */

/** A smaller tile can be neither seen nor hit. In square pixels. */
const SMALLEST_TILE = 200;
/** The least that holds a label, in pixels. */
const LABEL = { width: 52, height: 24 };

/**
 * The rows come biggest first, so each after its parent.
 * @param {Section} section
 */
function groupsOf(section) {
  /** @type {Group[]} */
  const groups = [];
  for (const row of rowsOf(section)) {
    const parent = groups[row.number("parent")];
    const group = { row, size: row.number("size_in_bytes"), parent, children: [] };
    parent?.children.push(group);
    groups.push(group);
  }
  return groups;
}

/**
 * Keeps the children that are big enough to draw. The others become a group of their own.
 * @param {Group} group
 * @param {Size} size
 */
function tilesOf(group, { width, height }) {
  const least = (group.size * SMALLEST_TILE) / (width * height);
  const drawn = group.children.filter((child, place) => place === 0 || child.size >= least);
  const rest = drawn.reduce((left, child) => left - child.size, group.size);
  const weights = [...drawn.map((child) => child.size), rest].filter((weight) => weight > 0);
  const boxes = squarify(weights, width, height);
  return { drawn, boxes, small: group.children.slice(drawn.length) };
}

/**
 * In percent, so that the map also fits paper.
 * @param {HTMLElement} element
 * @param {Box} box
 * @param {Size} whole
 */
function position(element, box, whole) {
  element.style.left = portion(box.x, whole.width);
  element.style.top = portion(box.y, whole.height);
  element.style.width = portion(box.width, whole.width);
  element.style.height = portion(box.height, whole.height);
  element.classList.toggle("bare", box.width < LABEL.width || box.height < LABEL.height);
  element.classList.toggle("low", box.height < 2 * LABEL.height);
  return element;
}

/** @param {Group} group */
function describe({ row }) {
  const figures = `${row.text("size_in_bytes")}, ${row.text("share")} of the keys' memory`;
  const keys = `${row.text("keys")} ${row.number("keys") === 1 ? "key" : "keys"}`;
  const estimate = row.number("estimated") ? " · includes estimates" : "";
  return `${figures} · ${keys}, ${row.text("keys_without_ttl")} without a TTL${estimate}`;
}

export class Treemap {
  /** @param {Section} section */
  constructor(section) {
    const groups = groupsOf(section);
    this.trail = make("nav", "trail");
    this.trail.ariaLabel = "Zoom level";
    this.map = make("div", "map");
    this.readout = make("p", "readout");
    const types = new Set(groups.slice(1).map(({ row }) => row.text("type")));
    const legend = [...types].map((type) => make("span", `type-${type}`, make("i", ""), type));
    const top = make("div", "tools", this.trail, make("div", "legend", ...legend));
    this.element = make("div", "treemap", top, this.map, this.readout);
    this.element.addEventListener("keydown", (event) => this.press(event));

    /** The groups zoomed into, from the root on. */
    this.path = groups.slice(0, 1);
    new ResizeObserver(() => this.draw()).observe(this.map);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    const tiles = [...this.map.querySelectorAll("button")];
    const place = tiles.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    if (event.key === "Escape" && this.path.length > 1) this.zoom(this.path.slice(0, -1));
    else if (step && place >= 0) tiles[place + step]?.focus();
    else return;
    event.preventDefault();
  }

  /** @param {Group[]} path */
  zoom(path) {
    this.path = path;
    this.draw();
    this.map.querySelector("button")?.focus({ preventScroll: true });
  }

  /** @param {Group} group */
  read(group) {
    this.readout.replaceChildren(make("bdi", "", group.row.text("pattern")), describe(group));
  }

  draw() {
    const group = this.path.at(-1);
    const size = { width: this.map.clientWidth, height: this.map.clientHeight };
    if (!group || !size.width) return;
    const steps = this.path.map(({ row }, depth) =>
      button("", () => this.zoom(this.path.slice(0, depth + 1)), row.text("pattern")),
    );
    steps.at(-1)?.setAttribute("aria-current", "true");
    this.trail.replaceChildren(...steps);
    this.read(group);

    const { drawn, boxes, small } = tilesOf(group, size);
    const tiles = boxes.map((box, place) => {
      const child = drawn[place];
      return position(child ? this.tile(child, box) : this.rest(group, small), box, size);
    });
    this.map.replaceChildren(...tiles);
  }

  /**
   * @param {Group} group
   * @param {Box} box
   */
  tile(group, box) {
    const { row, children } = group;
    const act = () => (children.length ? this.zoom([...this.path, group]) : this.read(group));
    const label = [
      make("bdi", "", row.text("pattern")),
      make("small", "", row.text("size_in_bytes")),
    ];
    const tile = button(`tile type-${row.text("type")}`, act, make("span", "label", ...label));
    tile.ariaLabel = `${row.text("pattern")}: ${describe(group)}`;
    for (const event of ["focus", "pointerenter"]) {
      tile.addEventListener(event, () => this.read(group));
    }
    if (children.length) {
      tile.classList.add("group");
      tile.prepend(...this.preview(group, box));
    }
    return tile;
  }

  /**
   * The next level, faintly, which shows that a tile opens.
   * @param {Group} group
   * @param {Box} whole
   */
  preview(group, whole) {
    const { drawn, boxes } = tilesOf(group, whole);
    const part = (/** @type {number} */ place) =>
      make("span", `part type-${drawn[place]?.row.text("type") ?? "mixed"}`);
    return boxes.map((box, place) => position(part(place), box, whole));
  }

  /**
   * The tile for what is too small to draw, or is not on the page.
   * @param {Group} group
   * @param {Group[]} small
   */
  rest(group, small) {
    const label = make("span", "label", make("small", "", "smaller patterns"));
    if (!small.length) return make("span", "tile type-mixed", label);
    const size = small.reduce((sum, child) => sum + child.size, 0);
    const path = [...this.path, { ...group, size, children: small }];
    const tile = button("tile group type-mixed", () => this.zoom(path), label);
    tile.ariaLabel = "Smaller patterns";
    return tile;
  }
}
